import numpy as np
import pytest
import sympy as sp
from scipy import special

import symm
from symm._estimation.codegen.program import Program

x = sp.Symbol("x")
POINTS = np.array([0.3, 1.0, 2.5])


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (-3 / x**2 - x, -3 / POINTS**2 - POINTS),
        (x ** sp.Rational(7, 2) + x**-0.3, POINTS**3.5 + POINTS**-0.3),
        (x ** sp.Rational(-1, 2) * x**20, POINTS**19.5),
        (sp.polygamma(0, x) + sp.polygamma(2, x), special.psi(POINTS) + special.polygamma(2, POINTS)),
        (sp.Integral(sp.exp(x * sp.Symbol("u")), ("u", 0, 1)), np.expm1(POINTS) / POINTS),
    ],
    ids=str,
)
def test_program_matches_numpy(expr, expected):
    np.testing.assert_allclose(Program("f", [x], [expr]).run(POINTS)[0], expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["lambda", "np", "special", "two words", "_0", "θ"])
def test_program_renames_unusable_identifier(name):
    symbol = sp.Symbol(name)
    np.testing.assert_allclose(Program("f", [symbol], [sp.erf(sp.exp(symbol))]).run(0.0), [special.erf(1)])


@pytest.mark.parametrize(
    ("loss", "assume", "message"),
    [
        ("(x - theta)^2", "theta > c", "c has no value"),
        ("(zeta(x) - theta)^2", (), "cannot compile the function zeta"),
        ("(x - theta)^2 + Integral(exp(-u^2*theta^2), (u, 0, x))", (), "constant limits, not 0 and x"),
    ],
)
def test_fit_rejects_uncompilable_loss(loss, assume, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.fit(loss, [2, 3], assume=assume)
