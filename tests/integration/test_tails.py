"""Limits and integrability from orders of growth."""

import pytest
import sympy as sp

from symm._algebra.facts import AssumptionRequired, Facts
from symm._core.branch import Branch
from symm._integration.tails import GrowthOrderUnknown, compute_limit, is_integrable

z, a = sp.symbols("z a")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (z * (sp.exp(1 / z) - 1), 1),
        ((1 + 1 / z) ** z, sp.E),
        (z * (sp.pi / 2 - sp.atan(z)), 1),
        (sp.log(z) ** 9 / z, 0),
        (z**9 - sp.exp(z), -sp.oo),
        (sp.gamma(z + 2) / (z**2 * sp.gamma(z)), 1),
        (z * sp.polygamma(1, z), 1),
        (sp.gamma(1 / z) / z, 1),
        (sp.floor(z) / z, 1),
    ],
    ids=str,
)
def test_limit_at_infinity(expr, expected):
    assert compute_limit(expr, z, sp.oo, -1, Facts()) == expected


@pytest.mark.parametrize(
    "expr",
    [
        pytest.param(sp.Function("g")(z), id="unspecified function"),
        pytest.param(sp.besselk(z, z), id="two arguments"),
        pytest.param(sp.Integral(sp.exp(a**2), (a, 0, z)), id="integral"),
        pytest.param(sp.Add(*(z**-n for n in range(700))), id="too many terms"),
        pytest.param(sp.asinh(sp.log(sp.log(z))), id="slower than log log"),
    ],
)
def test_unknown_growth_order_raises_signal(expr):
    with pytest.raises(GrowthOrderUnknown):
        compute_limit(expr, z, sp.oo, -1, Facts())


@pytest.mark.parametrize(
    ("expr", "endpoint", "expected"),
    [
        (1 / z, sp.oo, False),
        (1 / (z * sp.log(z)), sp.oo, False),
        (1 / (z * sp.log(z) ** 2), sp.oo, True),
        (sp.sin(z) / z, sp.oo, False),
        (sp.atan2(z + 1, z) / z**2, sp.oo, True),
        (sp.atan2(z + 1, z) / z, sp.oo, False),
        (1 / (1 - z), sp.S.One, False),
        (1 / sp.sqrt(1 - z), sp.S.One, True),
    ],
    ids=str,
)
def test_absolute_integrability_at_upper_limit(expr, endpoint, expected):
    assert is_integrable(expr, z, endpoint, -1, Facts(), "it converges") is expected


def test_symbolic_exponent_requires_assumption():
    with pytest.raises(AssumptionRequired) as error:
        is_integrable(z**-a, z, sp.oo, -1, Facts(), "it converges")
    assert error.value.expr == a - 1


def test_undefined_tail_is_not_reported_as_divergent():
    expr = Branch(10**9 - z, sp.atan2(z + 1, z), sp.nan) + sp.atan2(z, z + 1)
    with pytest.raises(GrowthOrderUnknown):
        is_integrable(expr, z, sp.oo, -1, Facts(), "it converges")
