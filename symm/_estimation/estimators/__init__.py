"""One estimator class for each structure of a criterion."""
