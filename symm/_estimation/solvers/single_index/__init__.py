"""Solvers for a single-index loss. Each takes an `IndexObjective`, a start or None, and a box or None."""
