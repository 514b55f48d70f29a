"""Numeric methods for the smoother, the sequence-space model and the series estimators."""
