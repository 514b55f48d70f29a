import pytest

import symm

HUBER = symm.losses.huber(1.345)


def test_integer_weights_equal_repeated_rows():
    weighted = symm.fit(HUBER, [1, 2, 9], weights=[2, 1, 1])
    assert weighted.estimate == pytest.approx(symm.fit(HUBER, [1, 1, 2, 9]).estimate)
    assert weighted.estimate == pytest.approx([(4 + 1.345) / 3])


def test_zero_weight_removes_row():
    result = symm.fit("(x - theta)^2", {"x": [1, 100, 4], "count": [2, 0, 1]}, weights="count")
    assert result.n == 2
    assert result.estimate == pytest.approx([2])
    assert result.objective == pytest.approx(2)


@pytest.mark.parametrize(
    ("loss", "data", "weights", "message"),
    [
        ("(y - theta*x)^2", {"x": [1, 2], "y": [1]}, None, "differ in length"),
        ("(log(x) - theta)^2", [1, -1], None, "row 1 .* needs x > 0"),
        ("(log(x) - theta)^2", [1, 2, 0], None, "row 2 .* needs x > 0"),
        ("(sqrt(x) - theta)^2", [0, 1, -1], None, "row 2 .* needs x >= 0"),
        (HUBER, [1, 2], "w", "no column `w`. Give `weights`"),
        (HUBER, [1, 2], [1, -1], "-1.0 in row 1"),
        (HUBER, [1, 2], [0, 0], "not all 0"),
        (HUBER, [1, 2], [1], "`weights` has 1 rows"),
    ],
)
def test_fit_rejects_invalid_rows(loss, data, weights, message):
    with pytest.raises(symm.DataError, match=message):
        symm.fit(loss, data, weights=weights)
