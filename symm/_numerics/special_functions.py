"""The special functions of statistics as SymPy functions, under their conventional names."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S
from sympy.core.function import ArgumentIndexError
lazy from scipy import special

from symm._numerics.mpmath_eval import Number, apply_function, get_mp_context, to_sympy_float

MAX_STDLIB_ARRAY_SIZE = 2000  # up to this size, the standard library is cheaper than importing SciPy (0.2 s)
MAX_PHI_ARGUMENT_BITS = 100  # for a larger argument, Φ is rounded to 0 or 1
MAX_SERIES_TERM_COUNT = 10**6
MIN_BETA_SHAPE = -40  # `betainc` applies its recurrence to negative shapes above this

# Euler's transformation: these weights on the first terms sum an alternating series to double precision.
EULER_TERM_COUNT = 56
_EULER_WEIGHTS = np.array(
    [
        sum(math.comb(EULER_TERM_COUNT, j) for j in range(k, EULER_TERM_COUNT + 1)) / 2**EULER_TERM_COUNT
        for k in range(1, EULER_TERM_COUNT + 1)
    ]
)


class SpecialFunction(sp.Function):
    """A function that SymPy lacks. A subclass defines three static methods.

    `precise(mp, *args)` evaluates it with mpmath, `floats(*args)` evaluates it on NumPy arrays, and
    `standard(*args)` expresses it in SymPy's own functions.
    """

    def _eval_evalf(self, prec: int) -> Expr | None:
        return to_sympy_float(self, prec)

    @classmethod
    def _imp_(cls, *args: Any) -> Any:
        """Evaluate at mpmath numbers or arrays. SymPy's `lambdify` calls this method."""
        contexts = [arg.context for arg in args if hasattr(arg, "context")]
        if contexts:
            return cls.evaluate_mpmath(contexts[0], *map(contexts[0].convert, args))
        return cls.evaluate_numpy(*map(np.asarray, args))

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Expr:
        form = self.to_sympy_form(*args)
        return form if rule in (sp.erf, sp.exp) else form.rewrite(rule)

    def _eval_rewrite_as_tractable(self, *args: Expr, **hints: Any) -> Expr:
        return self.to_sympy_form(*args).rewrite("tractable", **hints)

    def _eval_simplify(self, **options: Any) -> Expr:
        return self.to_sympy_form(*self.args)

    def _eval_expand_func(self, **hints: Any) -> Expr:
        return self.to_sympy_form(*self.args)

    def _eval_nseries(self, x: Expr, n: int, logx: Any, cdir: int = 0) -> Expr:
        return self.to_sympy_form(*self.args)._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Expr, logx: Any, cdir: int) -> Expr:
        return self.to_sympy_form(*self.args).as_leading_term(x, logx=logx, cdir=cdir)


class phi(SpecialFunction):
    """The standard normal density."""

    nargs = 1

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        if u in (S.Infinity, S.NegativeInfinity):
            return S.Zero
        if u is S.Zero:
            return 1 / sp.sqrt(2 * sp.pi)
        return cls(-u) if u.could_extract_minus_sign() else None

    @staticmethod
    def to_sympy_form(u: Expr) -> Expr:
        return sp.exp(-(u**2) / 2) / sp.sqrt(2 * sp.pi)

    @staticmethod
    def evaluate_mpmath(mp: Any, u: Number) -> Number:
        return apply_function(sp.exp, mp, -u * u / 2) / mp.sqrt(2 * mp.pi)

    @staticmethod
    def evaluate_numpy(u: Any) -> Any:
        return np.exp(-0.5 * u * u) / math.sqrt(2 * math.pi)

    def fdiff(self, argindex: int = 1) -> Expr:
        return -self.args[0] * self

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _format_latex_call(r"\varphi", self, printer, exp)


class Phi(SpecialFunction):
    """The standard normal distribution function."""

    nargs = 1

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        if isinstance(u, Phiinv):
            return u.args[0]
        if u.is_Mul and isinstance(-u, Phiinv):
            return 1 - (-u).args[0]
        return {S.Zero: S.Half, S.Infinity: S.One, S.NegativeInfinity: S.Zero}.get(u)

    @property
    def complement(self) -> Expr:
        """1 − Φ(u), in a form without cancellation."""
        return Phi(-self.args[0])

    @staticmethod
    def to_sympy_form(u: Expr) -> Expr:
        return (1 + sp.erf(u / sp.sqrt(2))) / 2

    @staticmethod
    def evaluate_mpmath(mp: Any, u: Number) -> Number:
        if mp.mag(u) > MAX_PHI_ARGUMENT_BITS and not mp.im(u):
            return mp.mpf(u > 0)
        return mp.erfc(-u / mp.sqrt(2)) / 2

    @staticmethod
    def evaluate_numpy(u: Any) -> Any:
        if np.size(u) > MAX_STDLIB_ARRAY_SIZE or np.iscomplexobj(u):
            return special.ndtr(u)
        return np.vectorize(math.erfc, otypes=[float])(-u / math.sqrt(2)) / 2

    def fdiff(self, argindex: int = 1) -> Expr:
        return phi(self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _format_latex_call(r"\Phi", self, printer, exp)


class Phiinv(SpecialFunction):
    """The standard normal quantile function."""

    nargs = 1

    @classmethod
    def eval(cls, p: Expr) -> Expr | None:
        if isinstance(p, Phi):
            return p.args[0]
        if p.is_Rational and 0 < p < S.Half:
            return -cls(1 - p)
        return {S.Half: S.Zero, S.One: S.Infinity, S.Zero: S.NegativeInfinity}.get(p)

    @staticmethod
    def to_sympy_form(p: Expr) -> Expr:
        return sp.sqrt(2) * sp.erfinv(2 * p - 1)

    @staticmethod
    def evaluate_mpmath(mp: Any, p: Number) -> Number:
        if mp.im(p) or not 0 < p < 1:
            return mp.nan
        with mp.extraprec(10 - mp.mag(min(p, 1 - p))):  # 2p − 1 loses the digits of a small tail
            return mp.sqrt(2) * mp.erfinv(2 * p - 1)

    @staticmethod
    def evaluate_numpy(p: Any) -> Any:
        if np.size(p) > MAX_STDLIB_ARRAY_SIZE or not np.all((p > 0) & (p < 1)):
            return special.ndtri(p)
        return np.vectorize(NormalDist().inv_cdf, otypes=[float])(p)

    def fdiff(self, argindex: int = 1) -> Expr:
        return 1 / phi(self)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _format_latex_call(r"\Phi^{-1}", self, printer, exp)


class gammainc(SpecialFunction):
    """P(a, x), the distribution function of Gamma(a, 1)."""

    nargs = 2

    @classmethod
    def eval(cls, a: Expr, x: Expr) -> Expr | None:
        return {S.Zero: S.Zero, S.Infinity: S.One}.get(x)

    @staticmethod
    def to_sympy_form(a: Expr, x: Expr) -> Expr:
        return sp.lowergamma(a, x) / sp.gamma(a)

    @staticmethod
    def evaluate_mpmath(mp: Any, a: Number, x: Number) -> Number:
        if not mp.im(x) and x > a:
            return 1 - mp.gammainc(a, x, regularized=True)
        series = mp.hyp1f1(1, a + 1, x, maxterms=MAX_SERIES_TERM_COUNT)
        return mp.exp(a * mp.log(x) - x - mp.loggamma(a + 1)) * series if x else mp.zero

    @staticmethod
    def evaluate_numpy(a: Any, x: Any) -> Any:
        return special.gammainc(a, x)

    def fdiff(self, argindex: int = 2) -> Expr:
        a, x = self.args
        if argindex != 2:
            raise ArgumentIndexError(self, argindex)
        return x ** (a - 1) * sp.exp(-x) / sp.gamma(a)


class betainc(SpecialFunction):
    """Iₓ(a, b), the distribution function of Beta(a, b); the arguments are (a, b, x)."""

    nargs = 3

    @classmethod
    def eval(cls, a: Expr, b: Expr, x: Expr) -> Expr | None:
        if x in (S.Zero, S.One):
            return x
        if S.One in (a, b):
            return x**a if b is S.One else 1 - (1 - x) ** b
        # The sign prover and SciPy need a probability, and so positive shapes.
        for shape, next_shapes, sign in ((a, (a + 1, b), 1), (b, (a, b + 1), -1)):
            if shape.is_Rational and not shape.is_Integer and MIN_BETA_SHAPE < shape < 0:
                correction = x**a * (1 - x) ** b * sp.gamma(a + b) / (shape * sp.gamma(a) * sp.gamma(b))
                return cls(*next_shapes, x) + sign * correction
        return S.Half if a == b and x is S.Half else None

    @staticmethod
    def to_sympy_form(a: Expr, b: Expr, x: Expr) -> Expr:
        return x**a * sp.hyper([a, 1 - b], [a + 1], x) * sp.gamma(a + b) / (sp.gamma(a + 1) * sp.gamma(b))

    @staticmethod
    def evaluate_mpmath(mp: Any, a: Number, b: Number, x: Number) -> Number:
        if not mp.im(x) and (a + 1) / (a + b + 2) < x <= 1:
            return 1 - mp.betainc(b, a, 0, 1 - x, regularized=True)
        return mp.betainc(a, b, 0, x, regularized=True)

    @staticmethod
    def evaluate_numpy(a: Any, b: Any, x: Any) -> Any:
        return special.betainc(a, b, x)

    def _format_code(self, printer: Any) -> str:
        """Return the call as source code. SymPy's printers would assume their own four-argument `betainc`."""
        return f"betainc({', '.join(map(printer._print, self.args))})"

    _numpycode = _pythoncode = _mpmathcode = _lambdacode = _format_code

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _format_latex_call(r"\operatorname{betainc}", self, printer, exp)

    def _pretty(self, printer: Any) -> Any:
        return printer._print(sp.Function("Betainc")(*self.args))

    def fdiff(self, argindex: int = 3) -> Expr:
        a, b, x = self.args
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        return x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))


class Li(SpecialFunction):
    """The polylogarithm Liₙ(x). SymPy's `polylog` calls `simplify` on construction, and has no NumPy form."""

    nargs = 2

    @classmethod
    def eval(cls, n: Expr, x: Expr) -> Expr | None:
        if n is S.One:
            return -sp.log(1 - x)
        if n is S.Zero:
            return x / (1 - x)
        if x in (S.One, S.NegativeOne):
            return sp.zeta(n) * (1 if x is S.One else 2 ** (1 - n) - 1)
        return x if x is S.Zero else None

    @staticmethod
    def to_sympy_form(n: Expr, x: Expr) -> Expr:
        return sp.polylog(n, x)

    @staticmethod
    def evaluate_mpmath(mp: Any, n: Number, x: Number) -> Number:
        value = _compute_polylog(mp, mp.prec, n, x)
        return mp.re(value) if not mp.im(x) and x <= 1 else value

    @classmethod
    def evaluate_numpy(cls, n: Any, x: Any) -> Any:
        if np.all((x >= -1) & (x <= 0)):
            k = np.arange(1.0, EULER_TERM_COUNT + 1)
            return (np.asarray(x)[..., None] ** k / k ** np.asarray(n)[..., None]) @ _EULER_WEIGHTS
        mp = get_mp_context()

        def evaluate_entry(order: float, argument: float) -> float:
            value = cls.evaluate_mpmath(mp, mp.mpf(order), mp.mpf(argument))
            return math.nan if mp.im(value) else float(mp.re(value))

        return np.vectorize(evaluate_entry, otypes=[float])(n, x)

    def fdiff(self, argindex: int = 2) -> Expr:
        n, x = self.args
        if argindex != 2:
            raise ArgumentIndexError(self, argindex)
        return Li(n - 1, x) / x


@lru_cache(maxsize=1024)
def _compute_polylog(mp: Any, precision: int, n: Number, x: Number) -> Number:
    """Return Liₙ(x). `precision` is that of `mp`, and is passed as part of the cache key."""
    return mp.polylog(n, x)


def _format_latex_call(name: str, call: Expr, printer: Any, exponent: str | None) -> str:
    text = rf"{name}\left({', '.join(map(printer._print, call.args))}\right)"
    return f"{text}^{{{exponent}}}" if exponent else text
