"""Conversion of user data to arrays."""
