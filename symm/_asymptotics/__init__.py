"""V, J, the influence function, the variance, the bias and the regularity conditions."""
