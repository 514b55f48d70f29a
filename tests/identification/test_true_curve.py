import numpy as np
import pytest
from scipy import integrate, optimize
from support import evaluate_scalar

from symm import IrregularError, derive


def test_rejects_true_curve_under_biased_errors():
    def compute_risk_slope(theta):
        return integrate.quad(lambda x: (np.exp(2 * x) + 1 - np.exp(theta * x)) * x * np.exp(theta * x), 0, 1)[0]

    result = derive("(y - exp(theta*x))^2", "x ~ Uniform(0, 1); e ~ Normal(1, 1); y = exp(2*x) + e")
    assert evaluate_scalar(result.theta0) == pytest.approx(optimize.brentq(compute_risk_slope, 2, 3))


def test_requires_parameter_space_without_equivalent_parameters():
    arguments = "(y - theta^2*x)^2", "x ~ Uniform(0, 4); e ~ Normal(0, 1); y = 4*x + e"
    assert derive(*arguments, assume="theta > 0").theta0 == 2
    with pytest.raises(IrregularError, match="least both"):
        derive(*arguments)
