import numpy as np
import pytest

import symm


def test_vector_without_index_is_expanded_in_coordinates(draw_regression_table):
    table = draw_regression_table(50)
    X = np.c_[np.ones(50), table["x"]]
    beta, [squared_error], *_ = np.linalg.lstsq(X, table["y"])
    result = symm.fit("log(s) + (y - dot(x, beta))^2/s", {"x": X, "y": table["y"]}, "beta, s")
    assert list(map(str, result.params)) == ["beta_1", "beta_2", "s"]
    np.testing.assert_allclose(result.estimate, [*beta, squared_error / 50], rtol=1e-8)


def test_expansion_has_limit():
    with pytest.raises(symm.ModelError, match="at most 40 coordinates, but beta has 41"):
        symm.fit(symm.equations("x*(y - dot(x, beta))"), {"x": np.eye(41), "y": np.ones(41)}, "beta")
