"""Symbolic treatment of penalised criteria: the calculus of variations and thresholding rules."""
