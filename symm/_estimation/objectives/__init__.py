"""Means of a loss, of ψ and of its derivative over a sample, as functions of the parameters."""
