"""Named losses, as plain expressions in `x` and `theta`. Below, r is x − θ.

No derivation recognises a loss by its name.
"""

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Facts
from symm._notation.reader import Reader
from symm.errors import ModelError

__all__ = [
    "absolute",
    "cauchy",
    "expectile",
    "hampel",
    "huber",
    "log_cosh",
    "lp",
    "quantile",
    "squared",
    "tukey",
    "welsch",
]

_RESIDUAL = sp.Symbol("x") - sp.Symbol("theta")
_ABS_RESIDUAL = sp.Abs(_RESIDUAL, evaluate=False)


def squared() -> Expr:
    """Return the squared loss r², whose minimiser is the mean.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> import symm
    >>> symm.losses.squared()
    (-theta + x)**2
    """
    return _RESIDUAL**2


def absolute() -> Expr:
    """Return the absolute loss |r|, whose minimiser is the median.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> import symm
    >>> symm.losses.absolute()
    Abs(-theta + x)
    """
    return _ABS_RESIDUAL


def huber(k: Any = "k") -> Expr:
    """Return Huber's loss: r² for |r| ≤ k, and 2k|r| − k² beyond.

    This is van de Geer's scaling, twice Huber's own.

    Parameters
    ----------
    k : float, str or sympy.Expr, default "k"
        The threshold.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `k` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.huber(2).subs({"x": 3, "theta": 0})
    8
    """
    k = _read_constant(k, "k")
    return _select_by_modulus([(_RESIDUAL**2, k)], 2 * k * _ABS_RESIDUAL - k**2)


def quantile(tau: Any = "tau") -> Expr:
    """Return the loss r(τ − 1{r < 0}) of the τ-quantile. At τ = 1/2 it is |r|/2.

    Parameters
    ----------
    tau : float, str or sympy.Expr, default "tau"
        The level.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `tau` is a number outside (0, 1).

    Examples
    --------
    >>> import symm
    >>> symm.losses.quantile(0.25).subs({"x": 3, "theta": 0})
    3/4
    """
    tau = _read_level(tau)
    return _RESIDUAL * (tau - sp.Piecewise((1, _RESIDUAL < 0), (0, True)))


def expectile(tau: Any = "tau") -> Expr:
    """Return the loss of the τ-expectile: τr² for r ≥ 0, and (1 − τ)r² below.

    Parameters
    ----------
    tau : float, str or sympy.Expr, default "tau"
        The level. At 1/2 the loss is r²/2.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `tau` is a number outside (0, 1).

    Examples
    --------
    >>> import symm
    >>> symm.losses.expectile(0.25).subs({"x": 3, "theta": 0})
    9/4
    """
    tau = _read_level(tau)
    return sp.Piecewise((tau * _RESIDUAL**2, _RESIDUAL >= 0), ((1 - tau) * _RESIDUAL**2, True))


def tukey(k: Any = "k") -> Expr:
    """Return Tukey's biweight: (k²/6)(1 − (1 − r²/k²)³) for |r| ≤ k, and k²/6 beyond. Near 0 it is r²/2.

    Parameters
    ----------
    k : float, str or sympy.Expr, default "k"
        The rejection point.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `k` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.tukey(2).subs({"x": 3, "theta": 0})
    2/3
    """
    k = _read_constant(k, "k")
    return _select_by_modulus([(k**2 / 6 * (1 - (1 - _RESIDUAL**2 / k**2) ** 3), k)], k**2 / 6)


def hampel(k1: Any = "k1", k2: Any = "k2", k3: Any = "k3") -> Expr:
    """Return Hampel's loss: r²/2 up to k₁, with the slope k₁ up to k₂, which then falls linearly to 0 at k₃.

    Parameters
    ----------
    k1, k2, k3 : float, str or sympy.Expr
        The thresholds. Each defaults to the symbol of its name.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If numeric thresholds violate 0 < k1 ≤ k2 < k3.

    Examples
    --------
    >>> import symm
    >>> symm.losses.hampel(1, 2, 4).subs({"x": 3, "theta": 0})
    9/4
    """
    k1, k2, k3 = _read_constant(k1, "k1"), _read_constant(k2, "k2"), _read_constant(k3, "k3")
    if _find_numeric_sign(k2 - k1) == -1 or _find_numeric_sign(k3 - k2) in (-1, 0):
        raise ModelError(f"The thresholds must satisfy 0 < k1 ≤ k2 < k3, but they are {k1}, {k2} and {k3}.")
    maximum = k1 * (k2 + k3 - k1) / 2
    pieces = [
        (_RESIDUAL**2 / 2, k1),
        (k1 * _ABS_RESIDUAL - k1**2 / 2, k2),
        (maximum - k1 * (k3 - _ABS_RESIDUAL) ** 2 / (2 * (k3 - k2)), k3),
    ]
    return _select_by_modulus(pieces, maximum)


def welsch(k: Any = "k") -> Expr:
    """Return Welsch's loss (k²/2)(1 − exp(−r²/k²)). Near 0 it is r²/2.

    Parameters
    ----------
    k : float, str or sympy.Expr, default "k"
        The scale.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `k` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.welsch(2).subs({"x": 3, "theta": 0})
    2 - 2*exp(-9/4)
    """
    k = _read_constant(k, "k")
    return k**2 / 2 * (1 - sp.exp(-(_RESIDUAL**2) / k**2))


def cauchy(k: Any = "k") -> Expr:
    """Return the Cauchy loss (k²/2) log(1 + r²/k²). Near 0 it is r²/2.

    Parameters
    ----------
    k : float, str or sympy.Expr, default "k"
        The scale.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `k` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.cauchy(2).subs({"x": 3, "theta": 0})
    2*log(13/4)
    """
    k = _read_constant(k, "k")
    return k**2 / 2 * sp.log(1 + _RESIDUAL**2 / k**2)


def log_cosh(k: Any = 1) -> Expr:
    """Return the loss k² log cosh(r/k). Near 0 it is r²/2.

    Parameters
    ----------
    k : float, str or sympy.Expr, default 1
        The scale.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `k` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.log_cosh(2).subs({"x": 3, "theta": 0})
    4*log(cosh(3/2))
    """
    k = _read_constant(k, "k")
    return k**2 * sp.log(sp.cosh(_RESIDUAL / k))


def lp(p: Any = "p") -> Expr:
    """Return the loss |r|ᵖ.

    Parameters
    ----------
    p : float, str or sympy.Expr, default "p"
        The exponent.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ModelError
        If `p` is a number that is not positive.

    Examples
    --------
    >>> import symm
    >>> symm.losses.lp(1.5).subs({"x": 3, "theta": 0})
    3*sqrt(3)
    """
    return _ABS_RESIDUAL ** _read_constant(p, "p")


def _read_constant(source: Any, name: str) -> Expr:
    """Parse the argument `name`, which must be positive if it is a number. A SymPy symbol keeps its assumptions."""
    is_exact = isinstance(source, Expr) and not source.has(sp.Float)
    value = source if is_exact else Reader().read_scalar(source, f"`{name}`")
    if value.is_number and _find_numeric_sign(value) != 1:
        raise ModelError(f"`{name}` must be positive, not {value}.")
    return value


def _read_level(source: Any) -> Expr:
    tau = _read_constant(source, "tau")
    if _find_numeric_sign(1 - tau) in (-1, 0):
        raise ModelError(f"`tau` must satisfy 0 < tau < 1, but it is {tau}.")
    return tau


def _find_numeric_sign(expr: Expr) -> int | None:
    return Facts().prove_sign(expr) if expr.is_number else None


def _select_by_modulus(pieces: Sequence[tuple[Expr, Expr]], outer_value: Expr) -> Expr:
    """Return the value of the first (value, bound) in `pieces` with |r| ≤ bound, or else `outer_value`."""
    rows = [(value, sp.Le(_ABS_RESIDUAL, bound, evaluate=False)) for value, bound in pieces]
    return sp.Piecewise(*rows, (outer_value, True))
