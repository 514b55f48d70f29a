"""The named families. Each is one function that returns its standard form, under `register_family`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Expr, S, exp, gamma, log, pi, sqrt

from symm._core.branch import build_abs
from symm._core.traversal import create_internal_symbol
from symm._distributions.family_types import Family, StandardForm
from symm._numerics.special_functions import phi

STANDARD_VARIABLE = z = create_internal_symbol("z")
FAMILIES: dict[str, Family] = {}


def register_family[F: Callable[..., StandardForm]](name: str, **options: Any) -> Callable[[F], F]:
    """Return a decorator that adds a function to `FAMILIES` under `name`. `options` are fields of `Family`."""

    def register_function(build_form: F) -> F:
        FAMILIES[name] = Family(name, build_form, **options)
        return build_form

    return register_function


def _build_symmetric_form(location: Expr, scale: Expr, density: Expr) -> StandardForm:
    """Return the form of `location + scale·z`, where z has an even `density` on the real line."""
    return StandardForm(location + scale * z, density, positive_exprs=(scale,), is_symmetric=True)


def _build_positive_form(value: Expr, density: Expr, *positive_exprs: Expr) -> StandardForm:
    """Return the form of `value`, where z has a `density` of unit scale on the positive half-line."""
    return StandardForm(value, density, lower=S.Zero, center=S.One, positive_exprs=positive_exprs)


def _build_count_form(mass: Expr, *, mean: Expr, variance: Expr, lower: Expr = S.Zero, **fields: Any) -> StandardForm:
    """Return the form of an integer variable with the given `mass` function."""
    return StandardForm(z, mass, lower=lower, center=mean, spread=sqrt(variance), is_discrete=True, **fields)


# Laws on the real line


@register_family(
    "Normal",
    aliases=("Gaussian",),
    sampler=lambda rng, size: rng.standard_normal(size),
    scipy=("norm", lambda loc, scale: (loc, scale)),
    synonyms={"mu": "mean", "loc": "mean", "sigma": "sd", "std": "sd", "scale": "sd"},
    conversions={"var": ("sd", sqrt), "variance": ("sd", sqrt)},
)
def _build_normal(mean: Expr = S.Zero, sd: Expr = S.One) -> StandardForm:
    return _build_symmetric_form(mean, sd, phi(z))


@register_family(
    "Laplace",
    aliases=("DoubleExponential",),
    sampler=lambda rng, size: rng.laplace(size=size),
    scipy=("laplace", lambda loc, scale: (loc, scale)),
    synonyms={"loc": "mu", "mean": "mu", "scale": "b"},
    conversions={
        "rate": ("b", lambda rate: 1 / rate),
        "sd": ("b", lambda sd: sd / sqrt(2)),
        "var": ("b", lambda variance: sqrt(variance / 2)),
    },
)
def _build_laplace(mu: Expr = S.Zero, b: Expr = S.One) -> StandardForm:
    return _build_symmetric_form(mu, b, exp(-build_abs(z)) / 2)


@register_family(
    "Logistic",
    sampler=lambda rng, size: rng.logistic(size=size),
    scipy=("logistic", lambda loc, scale: (loc, scale)),
    synonyms={"loc": "mu", "mean": "mu", "scale": "s"},
)
def _build_logistic(mu: Expr = S.Zero, s: Expr = S.One) -> StandardForm:
    return _build_symmetric_form(mu, s, exp(-z) / (1 + exp(-z)) ** 2)


@register_family(
    "Cauchy",
    sampler=lambda rng, size: rng.standard_cauchy(size),
    scipy=("cauchy", lambda loc, scale: (loc, scale)),
    synonyms={"loc": "x0", "mu": "x0", "scale": "s", "gam": "s"},
)
def _build_cauchy(x0: Expr = S.Zero, s: Expr = S.One) -> StandardForm:
    return _build_symmetric_form(x0, s, 1 / (pi * (1 + z**2)))


@register_family(
    "StudentT",
    aliases=("t", "Student"),
    sampler=lambda rng, size, nu: rng.standard_t(nu, size),
    scipy=("t", lambda loc, scale, df: (df, loc, scale)),
    synonyms={"df": "nu", "loc": "mu", "scale": "s"},
)
def _build_student_t(nu: Expr, mu: Expr = S.Zero, s: Expr = S.One) -> StandardForm:
    density = gamma((nu + 1) / 2) / (sqrt(pi * nu) * gamma(nu / 2)) * (1 + z**2 / nu) ** (-(nu + 1) / 2)
    return StandardForm(mu + s * z, density, positive_exprs=(nu, s), sampler_args=(nu,), is_symmetric=True)


@register_family(
    "Gumbel",
    sampler=lambda rng, size: rng.gumbel(size=size),
    scipy=("gumbel_r", lambda loc, scale: (scale, loc)),
    synonyms={"beta": "scale", "loc": "mu"},
    is_single_argument_ambiguous=True,
)
def _build_gumbel(scale: Expr = S.One, mu: Expr = S.Zero) -> StandardForm:
    return StandardForm(mu + scale * z, exp(-z - exp(-z)), positive_exprs=(scale,))


# Laws on a bounded interval


@register_family(
    "Uniform",
    aliases=("U", "Unif"),
    sampler=lambda rng, size: rng.uniform(-1, 1, size),
    scipy=("uniform", lambda loc, scale: (loc, loc + scale)),
    synonyms={"left": "a", "right": "b", "lower": "a", "upper": "b", "min": "a", "max": "b"},
    is_single_argument_ambiguous=True,
)
def _build_uniform(a: Expr = S.Zero, b: Expr = S.One) -> StandardForm:
    value = (a + b) / 2 + (b - a) / 2 * z
    return StandardForm(value, S.Half, lower=S.NegativeOne, upper=S.One, positive_exprs=(b - a,), is_symmetric=True)


@register_family(
    "Beta",
    sampler=lambda rng, size, a, b: rng.beta(a, b, size),
    scipy=("beta", lambda loc, scale, a, b: (a, b)),
    synonyms={"alpha": "a", "beta": "b"},
)
def _build_beta(a: Expr, b: Expr) -> StandardForm:
    return StandardForm(
        z,
        z ** (a - 1) * (1 - z) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
        lower=S.Zero,
        upper=S.One,
        center=a / (a + b),
        spread=sqrt(a * b / (a + b + 1)) / (a + b),
        positive_exprs=(a, b),
        sampler_args=(a, b),
        is_symmetric=a == b,
    )


# Laws of positive variables


@register_family(
    "Exponential",
    aliases=("Exp",),
    sampler=lambda rng, size: rng.standard_exponential(size),
    scipy=("expon", lambda loc, scale: (1 / scale,)),
    synonyms={"lam": "rate"},
    conversions={"scale": ("rate", lambda scale: 1 / scale), "mean": ("rate", lambda mean: 1 / mean)},
)
def _build_exponential(rate: Expr = S.One) -> StandardForm:
    return _build_positive_form(z / rate, exp(-z), rate)


@register_family(
    "Gamma",
    sampler=lambda rng, size, shape: rng.standard_gamma(shape, size),
    scipy=("gamma", lambda loc, scale, a: (a, scale)),
    synonyms={"k": "shape", "alpha": "shape", "theta": "scale"},
    conversions={"rate": ("scale", lambda rate: 1 / rate)},
)
def _build_gamma(shape: Expr, scale: Expr = S.One) -> StandardForm:
    return StandardForm(
        scale * z,
        z ** (shape - 1) * exp(-z) / gamma(shape),
        lower=S.Zero,
        center=shape,
        spread=sqrt(shape),
        positive_exprs=(shape, scale),
        sampler_args=(shape,),
    )


@register_family(
    "ChiSquared",
    aliases=("ChiSquare", "Chi2", "ChiSq"),
    sampler=lambda rng, size, shape: rng.standard_gamma(shape, size),
    scipy=("chi2", lambda loc, scale, df: (df,)),
    synonyms={"df": "k", "nu": "k"},
)
def _build_chi_squared(k: Expr) -> StandardForm:
    return _build_gamma(k / 2, S(2))


@register_family(
    "LogNormal",
    sampler=lambda rng, size: rng.standard_normal(size),
    scipy=("lognorm", lambda loc, scale, s: (log(scale), s)),
    synonyms={"meanlog": "mu", "sdlog": "sigma"},
)
def _build_log_normal(mu: Expr = S.Zero, sigma: Expr = S.One) -> StandardForm:
    return StandardForm(exp(mu + sigma * z), phi(z), positive_exprs=(sigma,), is_symmetric=True)


@register_family(
    "Weibull",
    sampler=lambda rng, size: rng.standard_exponential(size),
    scipy=("weibull_min", lambda loc, scale, c: (scale, c)),
    synonyms={"alpha": "scale", "beta": "shape"},
)
def _build_weibull(scale: Expr, shape: Expr) -> StandardForm:
    return _build_positive_form(scale * z ** (1 / shape), exp(-z), scale, shape)


@register_family(
    "Pareto",
    sampler=lambda rng, size, alpha: 1 + rng.pareto(alpha, size),
    scipy=("pareto", lambda loc, scale, b: (scale, b)),
    synonyms={"scale": "xm", "shape": "alpha"},
)
def _build_pareto(xm: Expr, alpha: Expr) -> StandardForm:
    return StandardForm(
        xm * z,
        alpha * z ** (-alpha - 1),
        lower=S.One,
        center=1 + 1 / alpha,
        spread=1 / alpha,
        positive_exprs=(xm, alpha),
        sampler_args=(alpha,),
    )


@register_family(
    "Rayleigh",
    sampler=lambda rng, size: rng.rayleigh(size=size),
    scipy=("rayleigh", lambda loc, scale: (scale,)),
    synonyms={"scale": "sigma"},
)
def _build_rayleigh(sigma: Expr = S.One) -> StandardForm:
    return _build_positive_form(sigma * z, z * exp(-(z**2) / 2), sigma)


# Discrete laws


@register_family(
    "Poisson",
    aliases=("Pois",),
    sampler=lambda rng, size, lam: rng.poisson(lam, size),
    scipy=("poisson", lambda loc, scale, mu: (mu,)),
    synonyms={"rate": "lam", "mean": "lam", "mu": "lam", "lamda": "lam"},
)
def _build_poisson(lam: Expr) -> StandardForm:
    mass = lam**z * exp(-lam) / gamma(z + 1)
    return _build_count_form(mass, mean=lam, variance=lam, positive_exprs=(lam,), sampler_args=(lam,))


@register_family(
    "Bernoulli",
    aliases=("Bern",),
    sampler=lambda rng, size, p: rng.random(size) < p,
    scipy=("bernoulli", lambda loc, scale, p: (p,)),
    synonyms={"prob": "p"},
)
def _build_bernoulli(p: Expr) -> StandardForm:
    return _build_count_form(
        p**z * (1 - p) ** (1 - z),
        mean=p,
        variance=p * (1 - p),
        upper=S.One,
        positive_exprs=(p, 1 - p),
        sampler_args=(p,),
        is_symmetric=p == S.Half,
    )


@register_family(
    "Binomial",
    aliases=("Bin", "Binom"),
    sampler=lambda rng, size, n, p: rng.binomial(np.asarray(n).astype(int), p, size),
    scipy=("binom", lambda loc, scale, n, p: (n, p)),
    synonyms={"size": "n", "prob": "p"},
)
def _build_binomial(n: Expr, p: Expr) -> StandardForm:
    return _build_count_form(
        gamma(n + 1, evaluate=False) / (gamma(z + 1) * gamma(n - z + 1)) * p**z * (1 - p) ** (n - z),
        mean=n * p,
        variance=n * p * (1 - p),
        upper=n,
        positive_exprs=(n, p, 1 - p),
        integer_exprs=(n,),
        sampler_args=(n, p),
        is_symmetric=p == S.Half,
    )


@register_family(
    "Geometric",
    aliases=("Geom",),
    sampler=lambda rng, size, p: rng.geometric(p, size),
    scipy=("geom", lambda loc, scale, p: (p,)),
    synonyms={"prob": "p"},
)
def _build_geometric(p: Expr) -> StandardForm:
    """Return the law of the number of trials up to and including the first success."""
    mass = p * (1 - p) ** (z - 1)
    return _build_count_form(
        mass, mean=1 / p, variance=(1 - p) / p**2, lower=S.One, positive_exprs=(p, 1 - p), sampler_args=(p,)
    )


@register_family(
    "NegativeBinomial",
    aliases=("NegBin", "NB"),
    sampler=lambda rng, size, r, p: rng.negative_binomial(r, p, size),
    scipy=("nbinom", lambda loc, scale, n, p: (n, p)),
    synonyms={"size": "r", "prob": "p"},
)
def _build_negative_binomial(r: Expr, p: Expr) -> StandardForm:
    """Return the law of the number of failures before success number `r`. A success has probability `p`."""
    mass = gamma(z + r) / (gamma(r) * gamma(z + 1)) * p**r * (1 - p) ** z
    return _build_count_form(
        mass, mean=r * (1 - p) / p, variance=r * (1 - p) / p**2, positive_exprs=(r, p, 1 - p), sampler_args=(r, p)
    )
