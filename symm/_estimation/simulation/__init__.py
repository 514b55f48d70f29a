"""Sampling from a model, and replicated fits."""
