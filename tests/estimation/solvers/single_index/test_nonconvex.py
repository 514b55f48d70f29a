import numpy as np
import pytest

import symm


@pytest.mark.parametrize("repeat_count", [1, 30])
def test_search_finds_global_minimum(repeat_count):
    x = np.r_[np.linspace(-1, 1, 40), 50 + np.linspace(-1, 1, 60)].repeat(repeat_count)
    assert symm.fit(symm.losses.tukey(4.685), x, start=0).estimate[0] == pytest.approx(50)


def test_regression_ignores_leverage_points():
    x = np.r_[np.linspace(0, 1, 30), np.full(10, 20)]
    y = np.r_[1 + 2 * x[:30], np.full(10, -50)]
    result = symm.fit("1 - exp(-100*(y - a - b*x)^2)", {"x": x, "y": y}, "a, b")
    np.testing.assert_allclose(result.estimate, [1, 2])
