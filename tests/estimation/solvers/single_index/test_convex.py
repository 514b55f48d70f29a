import numpy as np
import pytest
from scipy import optimize

import symm


@pytest.mark.parametrize("row_count", [500, 50_000])
def test_huber_location_matches_root_and_sandwich(row_count, draw_regression_table):
    x = draw_regression_table(row_count)["y"]
    root = optimize.brentq(lambda theta: np.clip(x - theta, -1, 1).sum(), -5, 5)
    variance = np.mean(np.clip(x - root, -1, 1) ** 2) / np.mean(np.abs(x - root) < 1) ** 2
    result = symm.fit(symm.losses.huber(1), x)
    assert result.estimate[0] == pytest.approx(root, rel=1e-8)
    assert result.stderr[0] == pytest.approx((variance / row_count) ** 0.5)
