"""Empirical processes over a class of sets or functions.

A class of sets is a condition with parameters, and a class of functions is an expression with parameters.
"""

from symm.empirical._bridge import bridge_covariance
from symm.empirical._envelopes import envelope
from symm.empirical._paths import paths
from symm.empirical._subset_counts import count_subsets
from symm.empirical._uniform_limits import uniform_limits
from symm.empirical._vc_dimension import vc_dimension

__all__ = ["bridge_covariance", "count_subsets", "envelope", "paths", "uniform_limits", "vc_dimension"]
