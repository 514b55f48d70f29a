import numpy as np
import pytest

import symm


@pytest.mark.parametrize("template", ["abs({r})", "({r})^2", "({r})*(0.9 - ind({r} < 0))", "abs({r})^(3/2)"])
def test_slope_is_equivariant_in_units_and_offsets(template, draw_regression_table):
    table = draw_regression_table(201)
    loss = template.format(r="y - a - b*x")
    original = symm.fit(loss, table, "a, b")
    rescaled = symm.fit(loss, {"x": table["x"] + 1e5, "y": table["y"] * 1e-6}, "a, b")
    assert 1e6 * rescaled.estimate[1] == pytest.approx(original.estimate[1], rel=1e-6)


def test_ill_conditioned_design_matches_lstsq(draw_regression_table):
    table = draw_regression_table(100)
    X = np.vander(5 + table["x"], 6)
    result = symm.fit("(y - dot(x, beta))^2", {"x": X, "y": table["y"]}, "beta")
    np.testing.assert_allclose(result.estimate, np.linalg.lstsq(X, table["y"])[0], rtol=1e-6)
