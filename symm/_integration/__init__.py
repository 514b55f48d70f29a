"""Expectations: exact rules, tail analysis, quadrature, and verification of closed forms."""
