import pytest
from support import assert_same_formula

from symm import derive, likelihood


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("log(cosh(x - theta))", "Logistic(m, 1)"), "m"),
        (("abs(y - a - b*x)", "x ~ Normal(0, 1); e ~ Exponential(1); y = 1 + c*x + e", "a b"), ["1 + log(2)", "c"]),
        (("exp(b*x) - y*b*x", "x ~ Uniform(0, 1); y ~ Poisson(exp(c*x))", "b"), "c"),
        ((likelihood("x ~ Weibull(s, k)"), "Exponential(1)"), ["1", "1"]),
    ],
    ids=["centered", "shifted", "predictor", "recognized"],
)
def test_finds_closed_form_from_candidate(arguments, expected):
    assert_same_formula(derive(*arguments).theta0, expected)
