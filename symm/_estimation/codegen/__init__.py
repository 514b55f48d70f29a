"""Generation of NumPy source from expressions."""
