import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp

from symm._numerics.mpmath_eval import (
    NoNumericValueError,
    evaluate_precisely,
    evaluate_real,
    evaluate_sign,
    get_mp_context,
)

x = sp.Symbol("x")
TINY_NUMBER = sp.Rational(1, 10**40)


@pytest.mark.parametrize(
    "expr",
    [
        sp.uppergamma(sp.pi, x) - sp.lowergamma(sp.pi, x),
        sp.polygamma(2, x) + sp.EulerGamma,
        sp.LambertW(-x / 2, -1),
        sp.Ei(x) * sp.Si(x) * sp.Ci(x),
        sp.hyper([1, x], [3], x),
        sp.Max(x, x**2) + sp.ceiling(x) + sp.Mod(5 * x, 1),
    ],
    ids=str,
)
def test_matches_sympy_to_30_digits(expr):
    point = {x: sp.Rational(3, 10)}
    assert abs(sp.Float(evaluate_precisely(expr, point, digits=30), 40) / expr.subs(point).evalf(40) - 1) < 1e-30


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        ((sp.exp(x) - 1 - x) / x**2, 0.5),
        (sp.log(1 + x) / x, 1),
        ((sp.sqrt(1 + x) - 1) / x, 0.5),
        (x / sp.sin(sp.pi + x), -1),
    ],
    ids=str,
)
def test_raises_precision_to_overcome_cancellation(expr, expected):
    assert evaluate_real(expr, {x: TINY_NUMBER}) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [(sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1, 0), (-sp.exp(-1000 * x), -1), (sp.sqrt(-x), None), (1 / (x - 2), None)],
    ids=str,
)
def test_evaluates_sign(expr, expected):
    assert evaluate_sign(expr, {x: 2}) == expected


def test_saturates_huge_exponentials():
    assert evaluate_real(sp.exp(sp.exp(x)), {x: 1000}) == math.inf
    assert evaluate_real(2 ** -sp.exp(x), {x: 1000}) == 0


def test_uses_one_context_per_thread():
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(get_mp_context).result() is not get_mp_context()


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (sp.Symbol("k"), "k has no numeric value"),
        (sp.Function("f")(x), r"f\(x\) has no numeric value"),
        (sp.DiracDelta(x), "cannot evaluate the function DiracDelta"),
    ],
    ids=str,
)
def test_rejects_expressions_without_a_value(expr, message):
    with pytest.raises(NoNumericValueError, match=message):
        evaluate_real(expr, {x: 1})
