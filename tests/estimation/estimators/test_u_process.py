import itertools

import numpy as np
import pytest
from scipy import stats

import symm

HODGES_LEHMANN_LOSS = "abs((x1 + x2)/2 - theta)"
THEIL_SEN_LOSS = "abs(y1 - y2 - theta*(x1 - x2))"


@pytest.mark.parametrize(
    "criterion",
    ["((x1 - x2)^2/2 - theta)^2", symm.equations("(x1 - x2)^2*pi/2 - pi*theta"), symm.u_statistic("(x1 - x2)^2/2")],
    ids=["loss", "equation", "kernel"],
)
def test_constant_slope_gives_sample_variance(criterion, draw_regression_table):
    x = draw_regression_table(30)["y"]
    assert symm.fit(criterion, x).estimate[0] == pytest.approx(x.var(ddof=1))


def test_variable_slope_gives_least_squares(draw_regression_table):
    table = draw_regression_table(30)
    result = symm.fit("(y1 - y2 - theta*(x1 - x2))^2", table)
    assert result.estimate[0] == pytest.approx(stats.linregress(table["x"], table["y"]).slope)


def test_hodges_lehmann_matches_median_of_pairs():
    x = stats.norm.ppf((np.arange(200) + 0.3) / 200)
    pair_means = np.mean(list(itertools.combinations(x, 2)), 1)
    result = symm.fit(HODGES_LEHMANN_LOSS, x)
    assert result.estimate[0] == pytest.approx(np.median(pair_means), abs=1e-12)
    assert result.objective == pytest.approx(np.abs(pair_means - np.median(pair_means)).mean())
    assert result.stderr[0] == pytest.approx((np.pi / 3 / 200) ** 0.5, rel=0.05)


def test_enumeration_gives_weighted_median_slope(draw_regression_table):
    table = draw_regression_table(25)
    first, second = np.triu_indices(25, 1)
    dx, dy = (table[name][first] - table[name][second] for name in "xy")
    result = symm.fit(THEIL_SEN_LOSS, table)
    assert result.estimate[0] == pytest.approx(np.quantile(dy / dx, 0.5, weights=np.abs(dx), method="inverted_cdf"))
    assert abs(result.estimate[0] - 2) < 3 * result.stderr[0] < 2


@pytest.mark.parametrize(
    ("row_count", "weights", "message"),
    [
        (1, None, "needs as many rows, but the data have 1"),
        (2, [1, 2], "takes no weights"),
        (5000, None, "at once; the limit is 10,000,000"),
    ],
)
def test_fit_rejects_unsupported_sample(row_count, weights, message, draw_regression_table):
    with pytest.raises(symm.DataError, match=message):
        symm.fit(THEIL_SEN_LOSS, draw_regression_table(row_count), weights=weights)
