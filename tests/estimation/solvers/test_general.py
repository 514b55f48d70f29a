import numpy as np
import pytest

import symm


@pytest.mark.parametrize("row_count", [1001, 3501])
def test_continuation_solves_median_and_mad(row_count, draw_regression_table):
    x = draw_regression_table(row_count)["y"]
    result = symm.fit(symm.equations(["sign(x - m)", "sign(abs(x - m) - s)"]), x, "m, s")
    np.testing.assert_allclose(result.estimate, [np.median(x), np.median(np.abs(x - np.median(x)))], atol=1e-6)
