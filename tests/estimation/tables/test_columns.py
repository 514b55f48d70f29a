import numpy as np
import pandas as pd
import polars as pl
import pytest

import symm

HUBER = symm.losses.huber(1.345)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        np.float32,
        np.int8,
        pd.Series,
        pl.Series,
        lambda values: pd.DataFrame({"x": values}),
        lambda values: pl.DataFrame({"x": values}),
        lambda values: np.rec.fromarrays([values], names="x"),
        lambda values: np.array(values)[:, None],
    ],
)
def test_fit_accepts_container(convert):
    assert symm.fit(HUBER, convert([1, 2, 3, 100, 2])).estimate[0] == pytest.approx((8 + 1.345) / 4)


def test_fit_accepts_values_whose_squares_overflow():
    assert symm.fit("abs(x - theta)", [1e200, 2e200, 3e200]).estimate[0] == 2e200


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, np.nan], "`x`.*row 1"),
        ({"x": [1, 2, "a"]}, "`x`.*row 2"),
        ([1, None], "has None in row 1"),
        ([], "no rows"),
        ({"X1": [1]}, "no column `x`"),
        ({"xx": [1]}, "Did you mean `xx`"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "2 columns named `x`"),
        (np.ma.array([1, 2], mask=[False, True]), "masked value in row 1"),
        ([[1, 2], [3]], "rows of column `x` differ in length"),
        (np.ones((3, 2)), r"shape \(3, 2\), but must be one value for each row"),
        ([1j, 2], "complex128, not real numbers"),
    ],
)
def test_fit_rejects_invalid_column(data, message):
    with pytest.raises(symm.DataError, match=message):
        symm.fit(HUBER, data)


def test_fit_rejects_vector_with_three_axes():
    with pytest.raises(symm.DataError, match="must be an n × p array"):
        symm.fit("(y - dot(x, beta))^2", {"x": np.ones((2, 2, 2)), "y": [1, 2]}, "beta")
