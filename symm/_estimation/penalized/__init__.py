"""Solvers for penalised criteria."""
