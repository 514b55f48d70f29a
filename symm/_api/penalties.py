"""The functions of `symm.penalties`. Each returns a formula, scaled for the criterion (y − θ)² + penalty."""

from collections.abc import Callable
from typing import Any

from sympy import Expr

from symm._notation.reader import Reader


def _substitute_arguments(template: str, **arguments: Any) -> Expr:
    """Return the formula `template` with each of its symbols replaced by the argument of that name."""
    values = {name: Reader().read_scalar(value, f"The value of `{name}`") for name, value in arguments.items()}
    formula = Reader().read_scalar(template, "A penalty")
    return formula.xreplace({symbol: values[symbol.name] for symbol in formula.free_symbols})


def hard(lam: Any = "lam", of: Any = "theta") -> Expr:
    """Return the hard-thresholding penalty: λ² for θ ≠ 0, and 0 for θ = 0.

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The threshold λ.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.threshold(symm.penalties.hard(1))([0.5, 1.5])
    array([0. , 1.5])
    """
    return _substitute_arguments("lam^2*ind(theta != 0)", lam=lam, theta=of)


def soft(lam: Any = "lam", of: Any = "theta") -> Expr:
    """Return the soft-thresholding or lasso penalty 2λ|θ|.

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The threshold λ.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.penalties.soft(of="beta")
    2*lam*Abs(beta)
    """
    return _substitute_arguments("2*lam*abs(theta)", lam=lam, theta=of)


def ridge(lam: Any = "lam", of: Any = "theta") -> Expr:
    """Return the ridge penalty λθ².

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The weight λ.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.penalties.ridge(3)
    3*theta**2
    """
    return _substitute_arguments("lam*theta^2", lam=lam, theta=of)


def elastic_net(lam: Any = "lam", mu: Any = "mu", of: Any = "theta") -> Expr:
    """Return the elastic-net penalty 2λ|θ| + μθ².

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The threshold λ.
    mu : number, str or sympy.Expr, default "mu"
        The weight μ of the ridge term.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.penalties.elastic_net(1, 3)
    3*theta**2 + 2*Abs(theta)
    """
    return soft(lam, of) + ridge(mu, of)


def mcp(lam: Any = "lam", a: Any = 3, of: Any = "theta") -> Expr:
    """Return twice Zhang's minimax concave penalty: 2λ|θ| − θ²/a for |θ| ≤ aλ, and aλ² beyond.

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The threshold λ.
    a : number, str or sympy.Expr, default 3
        The multiple of λ from which the penalty is constant.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.threshold(symm.penalties.mcp(1))([0.5, 2, 4])
    array([0. , 1.5, 4. ])
    """
    return _substitute_arguments(
        "2*lam*abs(theta) - theta^2/a if abs(theta) <= a*lam else a*lam^2", lam=lam, a=a, theta=of
    )


def scad(lam: Any = "lam", a: Any = 3.7, of: Any = "theta") -> Expr:
    """Return twice Fan and Li's smoothly clipped absolute deviation.

    It is 2λ|θ| for |θ| ≤ λ, quadratic for λ < |θ| ≤ aλ, and (a + 1)λ² beyond.

    Parameters
    ----------
    lam : number, str or sympy.Expr, default "lam"
        The threshold λ.
    a : number, str or sympy.Expr, default 3.7
        The multiple of λ from which the penalty is constant.
    of : str or sympy.Expr, default "theta"
        The penalised parameter θ.

    Returns
    -------
    sympy.Expr
        The penalty.

    Raises
    ------
    NotationError
        If an argument is not a single expression.

    Examples
    --------
    >>> import symm
    >>> symm.threshold(symm.penalties.scad(1))([0.5, 1.5, 4])
    array([0. , 0.5, 4. ])
    """
    quadratic = "(2*a*lam*abs(theta) - theta^2 - lam^2)/(a - 1)"
    template = f"2*lam*abs(theta) if abs(theta) <= lam else {quadratic} if abs(theta) <= a*lam else (a + 1)*lam^2"
    return _substitute_arguments(template, lam=lam, a=a, theta=of)


PENALTIES_BY_NAME: frozendict[str, Callable[[], Expr]] = frozendict(
    {penalty.__name__: penalty for penalty in (hard, soft, ridge, elastic_net, mcp, scad)}
)
