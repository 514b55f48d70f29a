"""The problems of `derivation_accuracy.py`: symm's input, and the same law and ψ in terms of NumPy and SciPy."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

import symm

# The values of the symbolic constants. Each SciPy law and each ψ below is written for these values.
CONSTANT_VALUES = frozendict(k="3/2", mu="1/2", s="5/4", a="5/2", b="3/2", p="3/10")
K = 1.5
SCORE_STEP = 1e-5  # of the central difference of a log-density
RESIDUAL = "(x - theta)"


class Problem(NamedTuple):
    """The arguments of `symm.derive`, and the input of the reference quadrature."""

    name: str
    criterion: Any
    law: Any  # a frozen SciPy distribution
    psi: Callable  # of x and the parameters, up to a constant factor
    model: str | None = None
    params: str | None = None
    assume: Any = ()
    find_kinks: Callable = lambda *theta: []  # the values of x at which ψ is not smooth


class LocationLoss(NamedTuple):
    """A loss of the residual r = x − θ, with a constant k."""

    spellings: Sequence[str]
    psi: Callable  # of r and k, up to a constant factor
    kinks: Sequence[float] = ()  # as values of r/k


LOCATION_LOSSES = {
    "huber": LocationLoss(
        [f"{RESIDUAL}^2/2 if |x - θ| < k else k|x - θ| - k²/2", f"{RESIDUAL}^2 - max(abs{RESIDUAL} - k, 0)^2"],
        lambda r, k: np.clip(r, -k, k),
        kinks=[-1, 1],
    ),
    "one-sided huber": LocationLoss(
        [
            f"{RESIDUAL}^2 - (x - theta - k)_+^2",
            f"Piecewise((2*k*{RESIDUAL} - k^2, {RESIDUAL} > k), ({RESIDUAL}^2, True))",
        ],
        lambda r, k: min(r, k),
        kinks=[1],
    ),
    "quantile": LocationLoss(
        [f"max(k*{RESIDUAL}, -{RESIDUAL})", f"{RESIDUAL}*(k*ind(x > theta) - ind(x <= theta))"],
        lambda r, k: k if r > 0 else -1,
        kinks=[0],
    ),
    "expectile": LocationLoss(
        [f"{RESIDUAL}^2*(1 + k*Heaviside{RESIDUAL})", f"{RESIDUAL}^2 + k*max(x - theta, 0)^2"],
        lambda r, k: r * (1 + k * (r > 0)),
        kinks=[0],
    ),
    "berhu": LocationLoss(
        [f"abs{RESIDUAL} if abs{RESIDUAL} <= k else ({RESIDUAL}^2 + k^2)/(2*k)"],
        lambda r, k: np.sign(r) * max(1, abs(r) / k),
        kinks=[-1, 0, 1],
    ),
    "elastic": LocationLoss(
        [f"{RESIDUAL}^2/2 + k*sqrt({RESIDUAL}^2)", f"{RESIDUAL}^2/2 + k*{RESIDUAL}*sgn{RESIDUAL}"],
        lambda r, k: r + k * np.sign(r),
        kinks=[0],
    ),
    "dead zone": LocationLoss(
        [f"max(abs{RESIDUAL} - k/4, 0)^2"], lambda r, k: np.sign(r) * max(abs(r) - k / 4, 0), kinks=[-0.25, 0.25]
    ),
    "fair": LocationLoss([f"abs{RESIDUAL}/k - log(1 + abs{RESIDUAL}/k)"], lambda r, k: r / (k + abs(r)), kinks=[0]),
    "pseudo-huber": LocationLoss([f"sqrt(k^2 + {RESIDUAL}^2)"], lambda r, k: r / np.hypot(r, k)),
    "softplus": LocationLoss(
        [f"log(1 + exp({RESIDUAL}/k)) - {RESIDUAL}/(3*k)"], lambda r, k: special.expit(r / k) - 1 / 3
    ),
    "three halves": LocationLoss([f"abs{RESIDUAL}^(3/2)"], lambda r, k: np.sign(r) * abs(r) ** 0.5, kinks=[0]),
    "cubic": LocationLoss([f"abs{RESIDUAL}^3 + k*{RESIDUAL}^2"], lambda r, k: 3 * r * abs(r) + 2 * k * r, kinks=[0]),
    "welsch": LocationLoss([f"1 - exp(-{RESIDUAL}^2/(9*k^2))"], lambda r, k: r * np.exp(-(r**2) / (9 * k**2))),
    "geman-mcclure": LocationLoss([f"{RESIDUAL}^2/(9*k^2 + {RESIDUAL}^2)"], lambda r, k: r / (9 * k**2 + r**2) ** 2),
    "talwar": LocationLoss([f"min({RESIDUAL}^2, 9*k^2)"], lambda r, k: r * (abs(r) < 3 * k), kinks=[-3, 3]),
    "arctangent": LocationLoss(
        [f"{RESIDUAL}*atan({RESIDUAL}/k) - k*log(k^2 + {RESIDUAL}^2)/2"], lambda r, k: np.arctan(r / k)
    ),
}
LAWS_BY_MODEL = {
    "Normal(mu, s)": stats.norm(0.5, 1.25),
    "Laplace(mu, s)": stats.laplace(0.5, 1.25),
    "Logistic(mu, s)": stats.logistic(0.5, 1.25),
    "StudentT(7)": stats.t(7),
    "Uniform(0, 3*s)": stats.uniform(0, 3.75),
    "Exponential(s)": stats.expon(scale=0.8),
    "Gamma(3, s)": stats.gamma(3, scale=1.25),
    "Beta(2, 5)": stats.beta(2, 5),
    "ChiSquared(3)": stats.chi2(3),
    "LogNormal(0, 1/2)": stats.lognorm(0.5),
    "Rayleigh(s)": stats.rayleigh(scale=1.25),
    "Weibull(s, 3/2)": stats.weibull_min(1.5, scale=1.25),
    "Pareto(s, 6)": stats.pareto(6, scale=1.25),
    "Gumbel(s, mu)": stats.gumbel_r(0.5, 1.25),
    "Density(1 - abs(x), -1, 1)": stats.triang(0.5, -1, 2),
}


def draw_location_problem(rng):
    """Return a problem with a random loss, a random spelling of it, and a random law."""
    name = rng.choice(list(LOCATION_LOSSES))
    model = str(rng.choice(list(LAWS_BY_MODEL)))
    loss = LOCATION_LOSSES[name]
    spelling = str(rng.choice(loss.spellings))
    return create_problem(
        f"{name}, {model}",
        spelling,
        model,
        lambda x, theta: loss.psi(x - theta, K),
        assume=["k > 0"] if "k" in spelling else [],
        find_kinks=lambda theta: [theta + K * kink for kink in loss.kinks],
    )


def create_problem(name, criterion, model, psi, **options):
    """Return a problem whose `model` is a key of `LAWS_BY_MODEL`."""
    return Problem(name, criterion, LAWS_BY_MODEL[model], psi, model, **options)


def create_likelihood_problem(name, family, log_density, law, **options):
    """Return the maximum-likelihood problem of `family`. Its ψ is a central difference of `log_density`."""

    def compute_score(x, *theta):
        steps = SCORE_STEP * np.eye(len(theta))
        return [
            (log_density(x, *(theta + step)) - log_density(x, *(theta - step))) / (2 * SCORE_STEP) for step in steps
        ]

    return Problem(name, symm.likelihood(family), law, compute_score, **options)


LITERATURE_PROBLEMS = [
    create_likelihood_problem("Pareto index", "Pareto(1, a)", stats.pareto.logpdf, stats.pareto(2.5)),
    create_likelihood_problem(
        "Rayleigh", "Rayleigh(s)", lambda x, s: stats.rayleigh.logpdf(x, 0, s), LAWS_BY_MODEL["Rayleigh(s)"]
    ),
    create_likelihood_problem("geometric", "Geometric(p)", stats.geom.logpmf, stats.geom(0.3)),
    create_likelihood_problem(
        "negative binomial", "NegativeBinomial(a, p)", stats.nbinom.logpmf, stats.nbinom(2.5, 0.3)
    ),
    create_likelihood_problem(
        "Gumbel", "Gumbel(s, mu)", lambda x, s, mu: stats.gumbel_r.logpdf(x, mu, s), LAWS_BY_MODEL["Gumbel(s, mu)"]
    ),
    create_likelihood_problem("Cauchy", "Cauchy(mu, s)", stats.cauchy.logpdf, stats.cauchy(0.5, 1.25)),
    create_likelihood_problem(
        "t with a scale", "StudentT(4, mu, s)", lambda x, mu, s: stats.t.logpdf(x, 4, mu, s), stats.t(4, 0.5, 1.25)
    ),
    create_likelihood_problem("degrees of freedom", "StudentT(a)", stats.t.logpdf, stats.t(2.5)),
    create_likelihood_problem(
        "curved normal", "Normal(s, s)", lambda x, s: stats.norm.logpdf(x, s, s), stats.norm(1.25, 1.25)
    ),
    create_likelihood_problem(
        "inverse Gaussian",
        "Density(sqrt(b/(2*pi*x^3))*exp(-b*(x - a)^2/(2*a^2*x)), 0, oo)",
        lambda x, a, b: stats.invgauss.logpdf(x, a / b, scale=b),
        stats.invgauss(2.5 / 1.5, scale=1.5),
        params="a, b",
        assume="a > 0, b > 0",
    ),
    create_likelihood_problem(
        "Lomax",
        "Density(a/b*(1 + x/b)^(-a - 1), 0, oo)",
        lambda x, a, b: stats.lomax.logpdf(x, a, 0, b),
        stats.lomax(2.5, 0, 1.5),
        params="a, b",
        assume="a > 0, b > 0",
    ),
    create_likelihood_problem(
        "log-logistic", "Density(a*x^(a - 1)/(1 + x^a)^2, 0, oo)", stats.fisk.logpdf, stats.fisk(2.5), assume="a > 0"
    ),
    create_likelihood_problem(
        "Maxwell",
        "Density(sqrt(2/pi)*x^2*exp(-x^2/(2*s^2))/s^3, 0, oo)",
        lambda x, s: stats.maxwell.logpdf(x, 0, s),
        stats.maxwell(0, 1.25),
        assume="s > 0",
    ),
    create_likelihood_problem(
        "zero-truncated Poisson",
        "Mass(a^x/(factorial(x)*(exp(a) - 1)), 1, oo)",
        lambda x, a: x * np.log(a) - np.log(np.expm1(a)),
        stats.rv_discrete(values=(range(1, 40), stats.poisson.pmf(range(1, 40), 2.5) / -np.expm1(-2.5))),
        assume="a > 0",
    ),
    create_likelihood_problem(
        "Poisson under overdispersion",
        "Poisson(lam)",
        stats.poisson.logpmf,
        stats.nbinom(2.5, 0.3),
        model="NegativeBinomial(a, p)",
    ),
    create_likelihood_problem(
        "lognormal under a gamma",
        "LogNormal(m, t)",
        lambda x, m, t: stats.lognorm.logpdf(x, t, 0, np.exp(m)),
        stats.gamma(2.5, 0, 1.5),
        model="Gamma(a, b)",
    ),
    create_likelihood_problem(
        "Laplace under a logistic",
        "Laplace(m, t)",
        stats.laplace.logpdf,
        LAWS_BY_MODEL["Logistic(mu, s)"],
        model="Logistic(mu, s)",
        find_kinks=lambda m, t: [m - SCORE_STEP, m + SCORE_STEP],
    ),
    create_problem("Stein's loss", "x/theta - log(x/theta)", "Weibull(s, 3/2)", lambda x, theta: theta - x),
    create_problem(
        "relative error",
        "abs(x - theta)/x",
        "Gamma(3, s)",
        lambda x, theta: np.sign(x - theta) / x,
        find_kinks=lambda theta: [theta],
    ),
    create_problem(
        "density power divergence",
        "-exp(-p*(x - theta)^2/2)",
        "Normal(mu, s)",
        lambda x, theta: (x - theta) * np.exp(-0.15 * (x - theta) ** 2),
        assume="p > 0",
    ),
    create_problem(
        "Hellinger scale", "(sqrt(x) - sqrt(theta))^2", "Exponential(s)", lambda x, theta: x**0.5 - theta**0.5
    ),
    create_problem(
        "Catoni",
        f"log(cosh({RESIDUAL}/k))",
        "Laplace(mu, s)",
        lambda x, theta: np.tanh((x - theta) / K),
        assume="k > 0",
    ),
    create_problem(
        "harmonic mean",
        symm.equations(["1/x - 1/theta"]),
        "Gamma(3, s)",
        lambda x, theta: 1 / x - 1 / theta,
        assume="theta > 0",
    ),
    create_problem(
        "skewness",
        symm.equations(["x - m", "(x - m)^2 - v", "(x - m)^3 - g*v^(3/2)"]),
        "Exponential(s)",
        lambda x, m, v, g: [x - m, (x - m) ** 2 - v, (x - m) ** 3 - g * v**1.5],
        params="m, v, g",
    ),
    create_problem(
        "expected shortfall",
        symm.equations(["ind(x <= q) - p", "q + (x - q)*ind(x > q)/(1 - p) - es"]),
        "Normal(mu, s)",
        lambda x, q, es: [(x <= q) - 0.3, q + max(x - q, 0) / 0.7 - es],
        params="q, es",
        assume="0 < p < 1",
        find_kinks=lambda q, es: [q],
    ),
    create_problem(
        "median and MAD",
        symm.equations(["sign(x - m)", "ind(abs(x - m) <= d) - 1/2"]),
        "Exponential(s)",
        lambda x, m, d: [np.sign(x - m), (abs(x - m) <= d) - 0.5],
        params="m, d",
        assume="d > 0",
        find_kinks=lambda m, d: [m - d, m, m + d],
    ),
    create_problem(
        "semivariance",
        symm.equations(["x - m", "min(x - m, 0)^2 - v"]),
        "Laplace(mu, s)",
        lambda x, m, v: [x - m, min(x - m, 0) ** 2 - v],
        params="m, v",
        find_kinks=lambda m, v: [m],
    ),
    create_problem(
        "S-scale",
        symm.equations(["min(x^2/theta^2, 1) - 1/2"]),
        "StudentT(7)",
        lambda x, theta: min(x**2 / theta**2, 1) - 0.5,
        assume="theta > 0",
        find_kinks=lambda theta: [-theta, theta],
    ),
]
