"""Rates of convergence and the bounds that imply them.

The sample size is `n`. A constant is positive unless `assume` states otherwise.
"""

from symm.rates._balance import balance
from symm.rates._classification import classification
from symm.rates._concentration import chernoff, maximal
from symm.rates._critical_radius import critical_radius
from symm.rates._entropy import from_entropy
from symm.rates._oracle_bounds import finite_class_bound, selection_bound, soft_threshold_bound
from symm.rates._simulated_radius import simulated_radius

__all__ = [
    "balance",
    "chernoff",
    "classification",
    "critical_radius",
    "finite_class_bound",
    "from_entropy",
    "maximal",
    "selection_bound",
    "simulated_radius",
    "soft_threshold_bound",
]
