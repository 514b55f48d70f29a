import numpy as np
import pytest

import symm


@pytest.mark.parametrize("row_count", [101, 5001])
def test_active_bound_leaves_median_residual(row_count, draw_regression_table):
    table = draw_regression_table(row_count)
    result = symm.fit("abs(y - a - b*x)", table, "a, b", assume="b <= 1")
    np.testing.assert_allclose(result.estimate, [np.median(table["y"] - table["x"]), 1], rtol=1e-9)


def test_median_of_even_count_is_midpoint():
    assert symm.fit("abs(x - theta)", [1, 2, 6, 100]).estimate[0] == 4


def test_linear_loss_reaches_bound():
    assert symm.fit("x*theta", [1, 2, -1], assume="-2 <= theta <= 1").estimate[0] == pytest.approx(-2)
