"""Tables of the identities between functions that the normal form applies."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr

from symm._numerics.special_functions import Li, Phi, Phiinv, betainc, gammainc

# Functions that the normal form expresses through others.
REWRITE_RULES: Mapping[Any, Callable[..., Expr]] = frozendict(
    {
        sp.erf: lambda u: 2 * Phi(sp.sqrt(2) * u) - 1,
        sp.erfc: lambda u: 2 * Phi(-sp.sqrt(2) * u),
        sp.erfinv: lambda p: Phiinv((p + 1) / 2) / sp.sqrt(2),
        sp.erfcinv: lambda p: -Phiinv(p / 2) / sp.sqrt(2),
        sp.cosh: lambda u: (sp.exp(u) + sp.exp(-u)) / 2,
        sp.sinh: lambda u: (sp.exp(u) - sp.exp(-u)) / 2,
        sp.tanh: lambda u: (1 - sp.exp(-2 * u)) / (1 + sp.exp(-2 * u)),
        sp.coth: lambda u: 1 / sp.tanh(u),
        sp.sech: lambda u: 1 / sp.cosh(u),
        sp.csch: lambda u: 1 / sp.sinh(u),
        sp.atanh: lambda u: (sp.log(1 + u) - sp.log(1 - u)) / 2,
        sp.tan: lambda u: sp.sin(u) / sp.cos(u),
        sp.cot: lambda u: sp.cos(u) / sp.sin(u),
        sp.sec: lambda u: 1 / sp.cos(u),
        sp.csc: lambda u: 1 / sp.sin(u),
        sp.factorial: lambda n: sp.gamma(n + 1),
        sp.binomial: lambda n, k: sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1)),
        sp.beta: lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b),
        sp.polylog: Li,
    }
)


class Recurrence(NamedTuple):
    """A formula for f(…, a + 1, …) in terms of f(…, a, …)."""

    argument_index: int  # of a
    compute_next: Callable[..., Expr]  # takes the value of f, then its arguments


RECURRENCES: Mapping[Any, Recurrence] = frozendict(
    {
        sp.gamma: Recurrence(0, lambda f, a: a * f),
        sp.loggamma: Recurrence(0, lambda f, a: f + sp.log(a)),
        sp.polygamma: Recurrence(1, lambda f, n, a: f + (-1) ** n * sp.factorial(n) / a ** (n + 1)),
        gammainc: Recurrence(0, lambda f, a, x: f - x**a * sp.exp(-x) / sp.gamma(a + 1)),
        betainc: Recurrence(
            0, lambda f, a, b, x: f - x**a * (1 - x) ** b * sp.gamma(a + b) / (sp.gamma(a + 1) * sp.gamma(b))
        ),
    }
)


def apply_recurrence(function: Any, args: Sequence[Expr], value: Expr, step_count: int) -> Expr:
    """Return `function` after `step_count` unit steps of its recurrence from `function(*args) = value`."""
    index, compute_next = RECURRENCES[function]
    for step in range(step_count):
        value = compute_next(value, *args[:index], args[index] + step, *args[index + 1 :])
    return value
