"""Optimisers, root finders and their start values."""
