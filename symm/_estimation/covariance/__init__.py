"""Influence functions and covariances of estimates, from which the standard errors are computed."""
