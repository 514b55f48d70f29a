"""Numeric estimators compiled from a criterion.

Arrays have a leading axis of replicates, so a simulation is one vectorised fit. Each part imports only those below it:

- `fitting`, `tasks`, `simulation`: one fit of a table, and replicated fits of a model.
- `penalized`: estimates with a penalty.
- `estimators`: one class for each structure of a criterion, which joins a solver to a covariance estimator.
- `covariance`: influence functions and covariances, from which the standard errors are computed.
- `solvers`: minimisers and root finders.
- `objectives`: the means of a loss, ψ and its derivative over a sample.
- `codegen`, `tables`: NumPy source from expressions, and arrays from the user's data.
"""
