"""`vc_dimension`, against textbook values."""

import pytest
from support import measure_overfull_width, requires_latex

from symm.empirical._subset_counts import count_subsets
from symm.empirical._vc_dimension import vc_dimension


@pytest.mark.parametrize(
    ("member", "params", "expected_index"),
    [
        ("x <= t", "t", 2),
        ("x <= s and y <= t", "s, t", 3),
        ("a*x + b*y > c", "a, b, c", 4),
        ("exp(a*x)", "a", 2),
        ("a <= x <= b and c <= y <= d", "a, b, c, d", 5),
        ("(x - a)^2 + (y - b)^2 <= r^2", "a, b, r", 4),
        ("a + b*x", "a, b", 3),
    ],
)
def test_index_matches_textbook_value(member, params, expected_index):
    assert vc_dimension(member, params).index == expected_index


def test_distinct_bounds_give_a_shattered_witness_but_no_dimension():
    condition = "a*x + b*y > c and d*x + f*y > g"
    params = "a, b, c, d, f, g"
    result = vc_dimension(condition, params)
    assert result.lower == 5
    assert result.dimension is None
    assert count_subsets(condition, params, result.witness) == 2**5


def test_periodic_class_is_not_reported_as_vc():
    assert vc_dimension("sin(a*x) > 0", "a").is_vc is None


@requires_latex
def test_report_fits_the_page(tmp_path):
    assert measure_overfull_width(vc_dimension("a*x + b*y > c", "a, b, c").latex(document=True), tmp_path) <= 20
