"""`count_subsets`, against counting formulas and linear programs."""

import itertools
import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from symm import DataError, ModelError
from symm.empirical._subset_counts import count_subsets

PENTAGON = {
    "x": [sp.cos(2 * sp.pi * k / 5) for k in range(5)],
    "y": [sp.sin(2 * sp.pi * k / 5) for k in range(5)],
}
COLLINEAR_POINTS = {"x": [0, "sqrt(2)", "2*sqrt(2)"], "y": [0, "sqrt(3)", "2*sqrt(3)"]}
INTEGER_SYMBOL = sp.Symbol("k", integer=True)


def draw_points(point_count, names):
    return dict(zip(names, np.random.default_rng(point_count).normal(size=(len(names), point_count)), strict=True))


def count_half_space_subsets(point_count, dimension):
    """Return Cover's count for points in general position."""
    return 2 * sum(math.comb(point_count - 1, k) for k in range(dimension + 1))


@pytest.mark.parametrize("n", [1, 2, 3, 5, 7, 20])
def test_counts_in_general_position_match_formulas(n):
    assert count_subsets("x <= t", "t", draw_points(n, "x")) == n + 1
    assert count_subsets("not (a <= x <= b)", "a, b", draw_points(n, "x")) == 1 + n * (n + 1) // 2
    assert count_subsets("a*x + b*y > c", "a, b, c", draw_points(n, "xy")) == count_half_space_subsets(n, 2)
    assert count_subsets("a*x + b*y + c*z > d", "a, b, c, d", draw_points(n, "xyz")) == count_half_space_subsets(n, 3)
    assert count_subsets("a*x + b*x^2 <= t", "a, b, t", draw_points(n, "x")) == count_half_space_subsets(n, 2)
    assert count_subsets("a + b*x >= t", "a, b", draw_points(n, "xt")) == 1 + n * (n + 1) // 2


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=6, unique=True))
def test_counts_on_a_lattice_match_linear_programs(points):
    rows = np.array([[*point, -1] for point in points])

    def is_separable(is_inside):
        signs = np.where(is_inside, -1, 1)
        return linprog([0, 0, 0], signs[:, None] * rows, -1.0 * np.array(is_inside), bounds=(None, None)).status == 0

    expected = sum(map(is_separable, itertools.product([False, True], repeat=len(points))))
    assert count_subsets("a*x + b*y > c", "a, b, c", {"x": rows[:, 0], "y": rows[:, 1]}) == expected


@pytest.mark.parametrize(
    ("condition", "params", "points", "expected"),
    [
        ("a*x + b*y > c and d*x + f*y > g", "a, b, c, d, f, g", PENTAGON, 32),
        ("a*x + b*y > c", "a, b, c", COLLINEAR_POINTS, 6),
        ("(a + b*x if x <= c else d + e*x) >= t", "a, b, c, d, e", {"x": range(5), "t": [0, 1, 0, -1, 0]}, 32),
        ("exp(theta*x) >= t", "theta", {"x": [1, 2, 3, 4, 5], "t": [2, 3, 5, 7, 11]}, 6),
        ("x == t", "t", [1, 2, 2, 3], 4),
        ("a*x > 0", "a", [-1, 0, 2], 3),
        ("ind(x > t)", "t", [1, 2], 3),
    ],
)
def test_counts_handle_ties_roots_and_boolean_combinations(condition, params, points, expected):
    assert count_subsets(condition, params, points) == expected


def test_count_respects_the_parameter_range():
    assert count_subsets("x <= t", "t", [1, 2, 3], assume="t >= 2") == 2


@pytest.mark.parametrize(
    ("condition", "params", "points", "error_type", "message"),
    [
        ("a*x + b*y + c*z > d", "a, b, c, d", draw_points(200, "xyz"), ModelError, "steps; the limit is"),
        ("a*b*x > a + b^2", "a, b", [1, 2], ModelError, "linear in the parameters"),
        ("a*x", "a", [1], ModelError, "`condition` must be a condition"),
        ("a > 0", "a", [1], ModelError, "has no variable"),
        ("x > a", "b", [1], ModelError, "does not depend on the parameter b"),
        ("x > a", [], [1], ModelError, "`params` is empty"),
        ("x > k", INTEGER_SYMBOL, [1], ModelError, "cannot be an integer"),
        ("x + y > a", "a", [1], DataError, "no column `y`"),
        ("x + y > a", "a", {"x": [1], "y": [1, 2]}, DataError, r"equal lengths, not \[1, 2\]"),
        ("x > a", "a", range(1001), DataError, "at most 1000 rows, not 1001"),
        ("x > a", "a", ["q"], DataError, "finite real numbers, not q"),
        ("1/x > a", "a", [0, 1], DataError, "undefined at one of the `points`"),
    ],
)
def test_count_subsets_rejects_invalid_input(condition, params, points, error_type, message):
    with pytest.raises(error_type, match=message):
        count_subsets(condition, params, points)


def test_count_subsets_rejects_a_range_that_depends_on_the_points():
    with pytest.raises(ModelError, match="must not relate parameters to variables"):
        count_subsets("x > a", "a", [1], assume="a < x")
