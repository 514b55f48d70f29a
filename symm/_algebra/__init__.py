"""Assumptions, signs, normal forms, roots and simplification."""
