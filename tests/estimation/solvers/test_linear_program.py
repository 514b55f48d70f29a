import numpy as np
import pytest
from scipy import optimize

import symm


@pytest.mark.parametrize("row_count", [60, 30_000])
def test_quantile_regression_matches_linprog(row_count, draw_regression_table):
    table = draw_regression_table(row_count)
    X = np.column_stack([np.ones(row_count), table["x"]])
    dual = optimize.linprog(-table["y"], A_eq=X.T, b_eq=[0, 0], bounds=(-0.7, 0.3))
    result = symm.fit("(y - dot(x, beta))*(0.3 - ind(y < dot(x, beta)))", {"x": X, "y": table["y"]}, "beta")
    assert result.objective == pytest.approx(-dual.fun / row_count, rel=1e-10)
