"""`critical_radius`, against textbook rates."""

import pytest
from support import assert_same_formula

import symm
from symm import rates


def test_linear_class_has_an_exact_radius():
    result = rates.critical_radius("delta*sqrt(T/n)")
    assert result.exact
    assert_same_formula(result.value, "4*sigma^2*T/n", ["sigma > 0", "T > 0", "n > 0"])


def test_sparse_class_has_a_logarithmic_factor():
    result = rates.critical_radius("delta*sqrt(s*log(e*d/s)/n)")
    assert_same_formula(result.rate, "sigma^2*s*log(exp(1)*d/s)/n", ["sigma > 0", "s > 0", "d > s", "n > 0"])


def test_radius_without_closed_form_is_a_rate():
    result = rates.critical_radius("delta*sqrt(log(1/delta)/n)", sigma=1)
    assert not result.exact
    assert_same_formula(result.value, "log(n)/n", "n > 1")


@pytest.mark.parametrize(
    ("complexity", "message"),
    [("delta", "must depend on `delta` and `n`"), ("delta^3/n", "no critical radius")],
)
def test_critical_radius_rejects_invalid_complexity(complexity, message):
    with pytest.raises(symm.ModelError, match=message):
        rates.critical_radius(complexity)
