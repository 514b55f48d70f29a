import numpy as np
import pytest
import sympy as sp

from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.numpy_eval import evaluate_array
from symm._numerics.stable_forms import to_stable_form

x = sp.Symbol("x")
ARGUMENTS = [-800, -3, 1, 800]


@pytest.mark.parametrize(
    "expr",
    [
        sp.log(1 + sp.exp(x)),
        sp.log(sp.cosh(x)),
        sp.sinh(x) / sp.cosh(x),
        sp.exp(x) / (1 + sp.exp(x)),
        sp.exp(x) / (2 + 3 * sp.exp(x)) ** 2,
        sp.exp(-2 * x) / (1 + sp.exp(-x)) ** 2,
    ],
    ids=str,
)
def test_preserves_values_and_derivatives_without_overflow(expr):
    stable_form = to_stable_form(expr)
    expected = pytest.approx([float(expr.evalf(20, subs={x: argument})) for argument in ARGUMENTS], rel=1e-13)
    assert evaluate_array(stable_form, {x: np.array(ARGUMENTS, float)}).tolist() == expected
    assert [evaluate_real(stable_form, {x: argument}) for argument in ARGUMENTS] == expected
    assert evaluate_real(stable_form.diff(x), {x: 1}) == pytest.approx(float(expr.diff(x).subs(x, 1)), rel=1e-13)
