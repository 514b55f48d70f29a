"""Verdicts on typed answers, and diagnoses of wrong ones."""
