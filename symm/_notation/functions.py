"""The functions and constants that a text can name."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symm._notation.arithmetic import build_exponential, build_power, limit_arguments
from symm._numerics.special_functions import Li, Phi, Phiinv, betainc, gammainc, phi
from symm.errors import NotationError

type FunctionTable = Mapping[str, Callable[..., Any]]


class dot(sp.Function):
    """The inner product of two vectors."""

    nargs = 2


def is_condition(value: Any) -> bool:
    """Return whether `value` is a truth value. A symbol is not, although SymPy makes it a `Boolean`."""
    return isinstance(value, Boolean) and not isinstance(value, Expr)


def build_indicator(condition: Any) -> Expr:
    """Return the expression that is 1 where `condition` holds, and 0 elsewhere."""
    if not is_condition(condition):
        raise NotationError(f"An indicator needs a condition, such as x > 0, not {condition}.")
    return sp.Piecewise((1, condition), (0, True))


def to_quantity(value: Any) -> Any:
    """Convert a condition to its indicator, as Python does, and a list to a matrix. Return any other `value` as is."""
    if is_condition(value):
        return build_indicator(value)
    if isinstance(value, list | tuple):
        rows = [row if isinstance(row, list | tuple) else [row] for row in value]
        if len({len(row) for row in rows}) != 1:
            raise NotationError("The rows of the matrix differ in length.")
        return sp.ImmutableMatrix([[to_quantity(entry) for entry in row] for row in rows])
    return value


def build_piecewise(*pairs: Any) -> Expr:
    """Return the piecewise expression with the given `pairs` (value, condition)."""
    if not all(isinstance(pair, tuple) and len(pair) == 2 and is_condition(pair[1]) for pair in pairs):
        raise NotationError("Write Piecewise((value, condition), ..., (value, True)).")
    return sp.Piecewise(*((to_quantity(value), condition) for value, condition in pairs))


def _build_extremum(function: type, *args: Expr) -> Expr:
    """Return `function(*args)` for `sp.Max` or `sp.Min`, without SymPy's comparison of symbolic arguments."""
    return function(*args, evaluate=len(args) < 2 or all(arg.is_Number for arg in args))


def _clip_value(value: Expr, lower: Expr, upper: Expr) -> Expr:
    return _build_extremum(sp.Max, lower, _build_extremum(sp.Min, upper, value))


def _build_real_abs(value: Expr) -> Expr:
    """Return |`value`|, unevaluated if SymPy would split the symbols, which are real, into complex parts."""
    evaluated = sp.Abs(value)
    return sp.Abs(value, evaluate=False) if evaluated.has(sp.re, sp.im, sp.arg) else evaluated


def _build_integral_or_sum(node_type: type, term: Expr, *limits: Any) -> Expr:
    if not limits or not all(isinstance(limit, tuple) and len(limit) == 3 and limit[0].is_Symbol for limit in limits):
        raise NotationError(f"Write {node_type.__name__}(g, (u, lower, upper)).")
    return node_type(to_quantity(term), *limits)


def _expand_aliases(table: FunctionTable) -> frozendict[str, Callable[..., Any]]:
    """Return `table` with one entry for each of the space-separated names in a key."""
    return frozendict((name, function) for names, function in table.items() for name in names.split())


_INVERTIBLE_NAMES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")

# These may be written without brackets, as in `log 2`, and are never variables.
PREFIX_FUNCTIONS = _expand_aliases(
    {
        **{name: getattr(sp, name) for name in (*_INVERTIBLE_NAMES, "cot", "sec", "csc", "coth", "sech")},
        **{f"a{name} arc{name} ar{name}": getattr(sp, f"a{name}") for name in _INVERTIBLE_NAMES},
        "log ln": sp.log,
        "exp": build_exponential,
        "sqrt": lambda u: build_power(u, S.Half),
        "sgn": sp.sign,
    }
)

# The parser applies `to_quantity` to the arguments of these.
SCALAR_FUNCTIONS = PREFIX_FUNCTIONS | _expand_aliases(
    {
        # Functions with kinks or jumps
        "abs Abs fabs": _build_real_abs,
        "sign": sp.sign,
        "max Max maximum": partial(_build_extremum, sp.Max),
        "min Min minimum": partial(_build_extremum, sp.Min),
        "clip clamp": _clip_value,
        "Heaviside": sp.Heaviside,
        "floor": sp.floor,
        "ceil ceiling": sp.ceiling,
        # Powers and logarithms
        "pow": build_power,
        "cbrt": lambda u: build_power(u, sp.Rational(1, 3)),
        "log2 log_2": lambda u: sp.log(u, 2),
        "log10 log_10": lambda u: sp.log(u, 10),
        "log1p": lambda u: sp.log(1 + u),
        "expm1": lambda u: build_exponential(u) - 1,
        "expit sigmoid plogis": lambda u: 1 / (1 + sp.exp(-u)),
        "logit": lambda p: sp.log(p / (1 - p)),
        "softplus": lambda u: sp.log(1 + build_exponential(u)),
        "logcosh": lambda u: sp.log(sp.cosh(u)),
        # The normal law
        "Phi pnorm": Phi,
        "phi dnorm": phi,
        "Phiinv qnorm probit": Phiinv,
        **{name: getattr(sp, name) for name in ("erf", "erfc", "erfi", "erfinv", "erfcinv")},
        # The gamma and beta functions
        "gamma Gamma": limit_arguments(sp.gamma),
        "loggamma lgamma gammaln": limit_arguments(sp.loggamma),
        "factorial": limit_arguments(sp.factorial),
        "binomial choose": limit_arguments(sp.binomial),
        "beta Beta": limit_arguments(lambda a, b: sp.beta(a, b)),  # `sp.beta` itself accepts one argument too
        "polygamma": limit_arguments(sp.polygamma),
        "digamma psi psi0": limit_arguments(lambda u: sp.polygamma(0, u)),
        "trigamma psi1": limit_arguments(lambda u: sp.polygamma(1, u)),
        "gammainc": gammainc,
        "betainc": betainc,
        "lowergamma": limit_arguments(sp.lowergamma, maximum=50),
        "uppergamma": limit_arguments(sp.uppergamma, maximum=50),
        # Other special functions
        "zeta": limit_arguments(sp.zeta, maximum=200),
        "expint": limit_arguments(sp.expint, maximum=50),
        **{name: getattr(sp, name) for name in ("Ei", "Si", "Ci", "LambertW", "besselk", "besseli")},
        **{f"K{order}": partial(sp.besselk, order) for order in (0, 1)},
        "polylog Li": Li,
        **{f"Li{order}": partial(Li, order) for order in range(2, 40)},
        # SymPy's printed forms
        "Re re": lambda u: sp.re(u, evaluate=False),
        "Im im": lambda u: sp.im(u, evaluate=False),
        "Rational": operator.truediv,
        "Eq": sp.Eq,
        "Ne": sp.Ne,
        # Vectors and matrices
        "dot": dot,
        "diag": lambda *entries: sp.ImmutableMatrix(sp.diag(*entries)),
        "det": sp.Determinant,
        "inv": lambda matrix: build_power(matrix, S.NegativeOne),
    }
)

# These receive conditions, lists and tuples unconverted.
STRUCTURAL_FUNCTIONS = _expand_aliases(
    {
        "ind indicator": build_indicator,
        "Piecewise": build_piecewise,
        "where ifelse": lambda condition, if_true, if_false: build_piecewise((if_true, condition), (if_false, S.true)),
        "Integral": partial(_build_integral_or_sum, sp.Integral),
        "Sum": partial(_build_integral_or_sum, sp.Sum),
        "Matrix": to_quantity,
        "And": sp.And,
        "Or": sp.Or,
        "Not": sp.Not,
        "hyper": lambda a, b, z: sp.hyper(sp.flatten([a]), sp.flatten([b]), z),
    }
)

BUILTIN_FUNCTIONS = SCALAR_FUNCTIONS | STRUCTURAL_FUNCTIONS

INVERSE_NAMES = frozendict(
    {name: f"a{name}" for name in _INVERTIBLE_NAMES} | {"Phi": "Phiinv", "erf": "erfinv", "erfc": "erfcinv"}
)

CONSTANTS = frozendict(
    {
        "pi": sp.pi,
        "ⅇ": sp.E,
        "ⅈ": sp.I,
        **dict.fromkeys(("oo", "inf", "Inf", "infinity"), sp.oo),
        **dict.fromkeys(("EulerGamma", "gam_E"), sp.EulerGamma),
        **dict.fromkeys(("True", "otherwise"), S.true),
        "False": S.false,
        "undefined": S.NaN,
    }
)
