"""Numeric evaluation of expressions with NumPy and mpmath."""
