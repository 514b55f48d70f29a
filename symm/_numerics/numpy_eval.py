"""Floating-point evaluation on NumPy arrays.

A function class defines its numerics with a static method `floats(*args)`. An integral or sum defines
`evaluate_numpy_node(node_values)`, which is used if the point has the key `QUADRATURE_STEP`.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from sympy import Expr
lazy from scipy import special

from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import get_free_symbols, has_integral_or_sum, sort_symbols
from symm._numerics.mpmath_eval import Point, evaluate_precisely, evaluate_real
from symm._numerics.stable_forms import to_stable_form

type Array = NDArray[Any]

QUADRATURE_STEP = "step"  # a point with this key evaluates integrals in floating point, by a fixed rule of that step

# Up to these array sizes, evaluation without SciPy is cheaper than importing it.
MAX_POINTWISE_SIZE = 48
MAX_POLYGAMMA_SERIES_SIZE = 1000
MAX_STDLIB_LOGGAMMA_SIZE = 5000

MAX_POLYGAMMA_SERIES_ORDER = 5
POLYGAMMA_SHIFT = 20  # moves the argument to where the asymptotic series reaches double precision
BERNOULLI_NUMBERS = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730)  # B₂, B₄, …

MAX_FLOAT_INTEGER = 2**1000  # smaller integers convert to floats without overflow
MAX_SQUARING_EXPONENT = 64

RELATIVE_TOLERANCE = 1e-12  # of `evaluate_accurately`
ROUNDING_ERROR = 2e-16  # relative, of one operation
PERTURBATION_FACTOR = 1024  # magnifies an error so that a finite difference resolves its effect
UNDERFLOW_THRESHOLD = 1e-290
UNDERFLOW_ERROR = 1e-300
MIN_DIVISOR = 1e-300  # added to a scale that may be 0, so that 0/0 gives 0


def _evaluate_lambertw(x: Any, k: Any = 0) -> Any:
    w = special.lambertw(x, int(k))
    return np.where(w.imag == 0, w.real, np.nan)


def _evaluate_loggamma(x: Any) -> Any:
    if np.size(x) > MAX_STDLIB_LOGGAMMA_SIZE:
        return np.where(x > 0, special.gammaln(x), np.nan)
    return np.vectorize(lambda entry: math.lgamma(entry) if 0 < entry < 1e300 else math.nan, otypes=[float])(x)


def _evaluate_polygamma(n: Any, x: Any) -> Any:
    """Return ψ⁽ⁿ⁾(x). Small arrays use the recurrence and the Euler–Maclaurin series."""
    if np.size(x) > MAX_POLYGAMMA_SERIES_SIZE or np.ndim(n) or not 0 <= n <= MAX_POLYGAMMA_SERIES_ORDER:
        return special.polygamma(n, x)
    n = int(n)
    z = x + float(POLYGAMMA_SHIFT)
    recurrence_terms = (np.asarray(x)[..., None] + np.arange(POLYGAMMA_SHIFT)) ** -(n + 1.0)
    leading_term = math.factorial(n - 1) / z**n if n else -np.log(z)
    total = math.factorial(n) * recurrence_terms.sum(-1) + leading_term + math.factorial(n) / (2 * z ** (n + 1))
    for k, bernoulli in enumerate(BERNOULLI_NUMBERS, 1):
        total = total + bernoulli * math.factorial(2 * k + n - 1) / math.factorial(2 * k) / z ** (2 * k + n)
    return np.where(x > 0, total if n % 2 else -total, np.nan)


# The keys are the names of SymPy's classes.
_TRIGONOMETRIC_NAMES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
NUMPY_FUNCTION_NAMES = frozendict(
    {name: name for name in ("exp", "log", *_TRIGONOMETRIC_NAMES, "floor")}
    | {f"a{name}": f"arc{name}" for name in _TRIGONOMETRIC_NAMES}
    | {"ceiling": "ceil", "re": "real", "im": "imag", "atan2": "arctan2", "Mod": "mod"}
)
SCIPY_FUNCTION_NAMES = frozendict(
    {name: name for name in ("erf", "erfc", "erfinv", "erfcinv", "gamma", "beta", "zeta", "polygamma", "factorial")}
    | {"Ei": "expi", "besselk": "kv", "besseli": "iv", "binomial": "binom"}
)
_FUNCTION_ADAPTERS: Mapping[str, Callable[..., Any]] = frozendict(
    LambertW=_evaluate_lambertw, loggamma=_evaluate_loggamma, polygamma=_evaluate_polygamma
)
_VECTORIZED_FUNCTION_NAMES = frozenset({*NUMPY_FUNCTION_NAMES, *SCIPY_FUNCTION_NAMES, *_FUNCTION_ADAPTERS})


def evaluate_array(expr: Expr, point: Point) -> Any:
    """Return `expr` at the arrays in `point`, with nan where it is not real and without warnings."""
    with np.errstate(all="ignore"):
        return _evaluate_node(expr, dict(point))


@lru_cache(maxsize=4096)
def evaluate_constant(expr: Expr) -> Any:
    """Return the symbol-free `expr` as a NumPy scalar. It is complex only if `expr` contains the imaginary unit."""
    if expr.has(sp.I) and (value := evaluate_precisely(expr)).imag:
        return np.complex128(complex(value))
    return np.float64(evaluate_real(expr))


def _evaluate_node(expr: Expr, node_values: dict[Any, Any]) -> Any:
    if expr not in node_values:
        node_values[expr] = _compute_node_value(expr, node_values)
    return node_values[expr]


def _compute_node_value(expr: Expr, node_values: dict[Any, Any]) -> Any:
    if expr.is_Rational and abs(expr.p) < MAX_FLOAT_INTEGER and expr.q < MAX_FLOAT_INTEGER:
        return np.float64(expr.p / expr.q)
    if hasattr(expr, "evaluate_numpy_node") and QUADRATURE_STEP in node_values:
        return expr.evaluate_numpy_node(node_values)
    if not get_free_symbols(expr) and not (QUADRATURE_STEP in node_values and has_integral_or_sum(expr)):
        return evaluate_constant(expr)
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, Branch)):
        return _evaluate_call(expr, node_values)
    args = [_evaluate_node(arg, node_values) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return reduce(np.add if expr.is_Add else np.multiply, sorted(args, key=np.size))
    if expr.is_Pow:
        base, exponent = args
        return _compute_integer_power(np.asarray(base), expr.exp.p) if expr.exp.is_Integer else np.power(base, exponent)
    switch, above, below = args
    return np.where(switch > 0, above, np.where(np.isnan(switch), np.nan, below))


def _evaluate_call(call: Expr, node_values: dict[Any, Any]) -> Any:
    name = type(call).__name__
    if name not in _VECTORIZED_FUNCTION_NAMES and not hasattr(call, "evaluate_numpy"):
        if (branch_form := to_branch_form(call)) != call:
            return _evaluate_node(branch_form, node_values)
        return evaluate_pointwise(call, node_values)
    args = [_evaluate_node(arg, node_values) for arg in call.args]
    if name in NUMPY_FUNCTION_NAMES:
        return getattr(np, NUMPY_FUNCTION_NAMES[name])(*args)
    if name in _FUNCTION_ADAPTERS:
        return _FUNCTION_ADAPTERS[name](*args)
    if name not in SCIPY_FUNCTION_NAMES:
        return call.evaluate_numpy(*args)
    if max(map(np.size, args)) <= MAX_POINTWISE_SIZE and "bessel" not in name:
        return evaluate_pointwise(call, node_values)
    return getattr(special, SCIPY_FUNCTION_NAMES[name])(*args)


def _compute_integer_power(base: Any, exponent: int) -> Any:
    """Return `base**exponent` by repeated squaring, since NumPy's power is slow for negative bases."""
    if exponent < 0:
        return 1 / _compute_integer_power(base, -exponent)
    if exponent <= 2 or exponent > MAX_SQUARING_EXPONENT:
        return base**exponent
    half_power = _compute_integer_power(base, exponent // 2)
    return half_power * half_power * base if exponent % 2 else half_power * half_power


def evaluate_pointwise(expr: Expr, point: Point) -> Any:
    """Return `expr` at the arrays in `point`, with one mpmath evaluation for each entry: slow, but fully accurate."""
    symbols = sort_symbols(get_free_symbols(expr) & set(point))

    def evaluate_entry(*coordinates: float) -> float:
        return evaluate_real(expr, dict(zip(symbols, map(float, coordinates), strict=True)))

    if not symbols:
        return evaluate_entry()
    with np.errstate(all="ignore"):
        return np.vectorize(evaluate_entry, otypes=[float])(*(point[symbol] for symbol in symbols))


def evaluate_accurately(expr: Expr, point: Point) -> Array:
    """Return `expr` at the arrays in `point`. Entries affected by cancellation or overflow are recomputed in mpmath."""
    shape = np.broadcast_shapes(*map(np.shape, point.values()))
    node_values = {symbol: np.asarray(value, float) for symbol, value in point.items()}
    stable_form = to_stable_form(expr)
    with np.errstate(all="ignore"):
        result = np.array(np.broadcast_to(np.real(_evaluate_node(stable_form, node_values)), shape), float)
        is_within_tolerance = _estimate_error(stable_form, node_values, {}) <= RELATIVE_TOLERANCE * np.abs(result)
    is_inaccurate = ~(is_within_tolerance & np.isfinite(result))
    if is_inaccurate.any():
        subset = {symbol: np.broadcast_to(node_values[symbol], shape)[is_inaccurate] for symbol in point}
        result[is_inaccurate] = evaluate_pointwise(expr, subset)
    return result


def _estimate_error(expr: Expr, node_values: dict[Any, Any], node_errors: dict[Expr, Any]) -> Any:
    """Return a first-order bound on the rounding error of `node_values[expr]`, and cache it in `node_errors`."""
    if expr in node_errors:
        return node_errors[expr]
    if expr.is_Symbol or expr.is_Integer:
        return 0.0
    magnitude = np.abs(node_values[expr])
    if not all(arg in node_values for arg in expr.args) or not get_free_symbols(expr):
        return ROUNDING_ERROR * magnitude
    arg_errors = [_estimate_error(arg, node_values, node_errors) for arg in expr.args]
    arg_values = [node_values[arg] for arg in expr.args]
    if isinstance(expr, Branch):
        error = np.where(arg_values[0] > 0, arg_errors[1], arg_errors[2])
    elif expr.is_Add:
        error = sum(arg_errors)
        if len(arg_values) > 2:  # the partial sums are rounded too
            error = error + sum(ROUNDING_ERROR * np.abs(value) for value in arg_values)
    else:
        error = _propagate_errors(expr, arg_errors, node_values)
        if not expr.is_Mul:  # a later factor may magnify an underflow
            error = error + np.where(magnitude < UNDERFLOW_THRESHOLD, UNDERFLOW_ERROR * (arg_values[0] != 0), 0)
    node_errors[expr] = error + ROUNDING_ERROR * magnitude
    return node_errors[expr]


def _propagate_errors(expr: Expr, arg_errors: list[Any], node_values: dict[Any, Any]) -> Any:
    """Return the total change in `expr` when each of its arguments in turn is perturbed by its error."""
    total = 0.0
    for arg, error in zip(expr.args, arg_errors, strict=True):
        if get_free_symbols(arg) and np.any(error):
            perturbed_values = {node: node_values[node] for node in (*expr.args, *get_free_symbols(expr))}
            perturbed_values[arg] = node_values[arg] + PERTURBATION_FACTOR * error
            change = _compute_node_value(expr, perturbed_values) - node_values[expr]
            total = total + np.abs(change) / PERTURBATION_FACTOR
    return total
