"""Derive, check and simulate the asymptotics of M-estimators."""

from symm import losses, penalties
from symm._api.derivation import Derivation
from symm._api.derive import derive, equations, likelihood
from symm._api.expectation import expectation
from symm._api.fit import Fit, fit
from symm._api.linear_statistics import l_statistic, trimmed_mean, u_statistic, winsorized_mean
from symm._api.parse import parse
from symm.errors import ConvergenceError, DataError, IrregularError, ModelError, NotationError, SymmError
lazy from symm import empirical, rates
lazy from symm._api.check import check
lazy from symm._api.compare import compare
lazy from symm._api.efficiency import efficiency
lazy from symm._api.expansions import density, series
lazy from symm._api.joint import joint
lazy from symm._api.sequence import sequence
lazy from symm._api.simulate import Simulation
lazy from symm._api.smooth import smooth
lazy from symm._api.threshold import threshold
lazy from symm._api.tune import crossover, plot_efficiency, tune
lazy from symm._api.variational import variational
lazy from symm._checking.verdict import Verdict

__all__ = [
    "ConvergenceError",
    "DataError",
    "Derivation",
    "Fit",
    "IrregularError",
    "ModelError",
    "NotationError",
    "Simulation",
    "SymmError",
    "Verdict",
    "check",
    "compare",
    "crossover",
    "density",
    "derive",
    "efficiency",
    "empirical",
    "equations",
    "expectation",
    "fit",
    "joint",
    "l_statistic",
    "likelihood",
    "losses",
    "parse",
    "penalties",
    "plot_efficiency",
    "rates",
    "sequence",
    "series",
    "smooth",
    "threshold",
    "trimmed_mean",
    "tune",
    "u_statistic",
    "variational",
    "winsorized_mean",
]
