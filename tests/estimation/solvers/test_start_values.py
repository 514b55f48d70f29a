import numpy as np
import pytest
from scipy import optimize

import symm


@pytest.mark.parametrize("unit", [1e-4, 1, 1e5])
def test_nonlinear_regression_needs_no_start(unit):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 4, 60)
    y = 2 * x / (1 + x) + rng.normal(0, 0.1, 60)
    expected, _ = optimize.curve_fit(lambda x, a, b: a * x / (b + x), x, y, xtol=1e-14, ftol=1e-14)
    result = symm.fit("(y - a*x/(b + x))^2", {"x": unit * x, "y": y / unit}, "a, b")
    np.testing.assert_allclose(result.estimate, expected * [1 / unit, unit], rtol=1e-6)
