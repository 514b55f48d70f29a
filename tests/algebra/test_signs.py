import numpy as np
import pytest
import sympy as sp

from symm._algebra.signs import SignProver
from symm._numerics.special_functions import Phi, Phiinv, phi

x, k, t = sp.symbols("x k t")


@pytest.fixture
def prover(facts):
    """Return a prover without the sampling filter, which would hide an unsound rule."""
    return SignProver(facts.facts, may_have_constant_sign=lambda expr: True)


def test_inferred_signs_include_all_actual_signs(random_expr, prover, evaluate_with_sympy):
    assert set(np.sign(evaluate_with_sympy(random_expr))) <= prover.infer_signs(random_expr)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sp.pi - 3, {1}),
        (x**2, {0, 1}),
        (abs(x), {0, 1}),
        (t**2 - t, {-1}),
        (x**2 - 2 * x + 2, {1}),
        (sp.exp(k) - 1 - k, {1}),
        (sp.log(1 + k) - k, {-1}),
        (sp.log(t), {-1}),
        (1 - Phi(x), {1}),
        (2 * Phi(k) - 1 - 2 * k * phi(k), {1}),
        (Phiinv(t / 2), {-1}),
        (sp.gamma(k) * sp.polygamma(2, k), {-1}),
        (sp.sin(sp.pi * t) * sp.cos(t), {1}),
    ],
    ids=str,
)
def test_proves_known_inequalities(expr, expected, prover):
    assert prover.infer_signs(expr) == expected


@pytest.mark.parametrize(
    "expr",
    [k - t, sp.log(k), sp.sin(k), x**2 - 3 * x + 2, 1 + 1 / (k - 2), k - 2 * sp.floor(k), sp.exp(k) - 10**9],
    ids=str,
)
def test_keeps_both_signs_if_the_sign_changes(expr, prover):
    assert prover.infer_signs(expr) >= {-1, 1}
