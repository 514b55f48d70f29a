import numpy as np
import pytest
from scipy import stats

import symm

ROW_COUNT = 20_000
NORMAL_GRID = stats.norm.ppf((np.arange(ROW_COUNT) + 0.5) / ROW_COUNT)


@pytest.mark.parametrize(
    "criterion",
    [
        "(x - theta)*(0.75 - ind(x < theta))",
        symm.equations("ind(x <= theta) - 0.75"),
        symm.l_statistic(quantiles={0.75: 1}),
    ],
    ids=["loss", "equation", "l-statistic"],
)
def test_quantile_stderr_matches_density_formula(criterion):
    expected = (0.75 * 0.25 / ROW_COUNT) ** 0.5 / stats.norm.pdf(stats.norm.ppf(0.75))
    assert symm.fit(criterion, NORMAL_GRID).stderr[0] == pytest.approx(expected, rel=0.01)
