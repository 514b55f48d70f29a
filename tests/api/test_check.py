import pytest
import sympy as sp

import symm


def test_check_uses_inequalities_in_assume():
    assert symm.check("sqrt(s^2)", "s").status == "incorrect"
    assert symm.check("sqrt(s^2)", "s", assume="s > 0").status == "correct"


def test_check_substitutes_equations_in_assume():
    assert symm.check("k*abs(x)", "2*x", assume=["k == 2", "x > k"]).status == "correct"


def test_check_uses_assumptions_of_user_symbols():
    positive, integer = sp.Symbol("s", positive=True), sp.Symbol("k", integer=True)
    assert symm.check("abs(s)", positive).status == "correct"
    assert symm.check("floor(k)", integer).status == "correct"


@pytest.mark.parametrize(
    ("claim", "assume", "error_class", "message"),
    [
        ("x", ["x > 1", "x < 0"], symm.ModelError, "contradict each other, with assume=.*x > 1"),
        ("1/2x", [], symm.NotationError, "ambiguous"),
    ],
)
def test_check_rejects_invalid_arguments(claim, assume, error_class, message):
    with pytest.raises(error_class, match=message):
        symm.check(claim, "x", assume=assume)
