"""Time each public function and command once on a small input and once on a large one.

Arguments select benchmarks by a part of the name.
"""

import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from timing import select_benchmarks, time_call

import symm
from symm import derive, empirical, losses, penalties, rates

NORMAL = "Normal(0, 1)"
CONTAMINATED_NORMAL = "Mixture((1 - eps, Normal(0, 1)), (eps, Normal(0, 3)))"
ABSOLUTE_LOSS = "abs(x - theta)"
SQUARED_LOSS = "(x - theta)^2"
TWELVE_PIECE_LOSS = "max(" + ", ".join(f"{i}*(x - theta) - {i * i}" for i in range(-6, 6)) + ")"
REGRESSION_PARAMS = [f"b{i}" for i in range(10)]
REGRESSION_RESIDUAL = "y - " + " - ".join(f"b{i}*x{i}" for i in range(10))
REGRESSION_MODEL = "; ".join(f"x{i} ~ Normal({i}, 1)" for i in range(10)) + "; e ~ Normal(0, s); y = x1 + e"

rng = np.random.default_rng(1)
SMALL_SAMPLE = rng.normal(size=100)
LARGE_SAMPLE = rng.normal(size=10**6)
DESIGN = rng.normal(size=(10**5, 10))
SMALL_TABLE = {"x": DESIGN[:100, :3], "y": SMALL_SAMPLE}
LARGE_TABLE = {"x": DESIGN, "y": DESIGN[:, 0] + LARGE_SAMPLE[: 10**5]}


def bind_inputs(function, small_input, large_input):
    """Return the calls of `function` on `small_input` and on `large_input`."""
    return partial(function, small_input), partial(function, large_input)


def select_points(point_count):
    return {"x": LARGE_SAMPLE[:point_count], "y": LARGE_SAMPLE[point_count : 2 * point_count]}


def run_command(*arguments):
    with tempfile.TemporaryFile() as output:
        subprocess.run([sys.executable, "-m", "symm", *arguments], stdout=output, check=True)


def derive_huber(model=NORMAL):
    return derive(losses.huber(), model)


def derive_hampel():
    return derive(losses.hampel("k", "2*k", "4*k"), CONTAMINATED_NORMAL, assume="k > 0").at(eps=0.1)


def format_large_comparison():
    estimators = [ABSOLUTE_LOSS, losses.huber(1), losses.tukey(4), losses.cauchy(2)]
    return repr(symm.compare(estimators, [NORMAL, "Laplace(0, 1)", "Cauchy(0, 1)", "StudentT(3)", "Uniform(-2, 2)"]))


# Each value is the call on the small input, and the call on the large input.
BENCHMARKS = {
    "parse": (lambda: symm.parse("πσ²/2"), lambda: symm.parse(" + ".join(f"a{i}*x^{i}" for i in range(500)))),
    "expectation": (
        lambda: symm.expectation("|x|", NORMAL),
        lambda: symm.expectation(TWELVE_PIECE_LOSS, "Normal(0, 3)", assume="theta > 20"),
    ),
    "derive, 12 pieces": (lambda: derive(ABSOLUTE_LOSS, NORMAL), lambda: derive(TWELVE_PIECE_LOSS, "Normal(0, 3)")),
    "derive, 10 parameters": (
        lambda: derive(SQUARED_LOSS, NORMAL),
        lambda: derive(f"abs({REGRESSION_RESIDUAL})", REGRESSION_MODEL, REGRESSION_PARAMS),
    ),
    "latex": (
        lambda: derive_huber().latex(),
        lambda: derive(f"({REGRESSION_RESIDUAL})^2", REGRESSION_MODEL, REGRESSION_PARAMS).latex(),
    ),
    "at, lambdify": (
        lambda: derive_huber().at(k=1),
        lambda: derive_huber("Logistic(0, 1)").lambdify()(k=abs(LARGE_SAMPLE[:1000])),
    ),
    "check": (
        lambda: symm.check("2Φ(k) - 1", "erf(k/√2)"),
        lambda: symm.check(TWELVE_PIECE_LOSS, f"max({TWELVE_PIECE_LOSS}, -1)"),
    ),
    "fit": (
        lambda: symm.fit(ABSOLUTE_LOSS, SMALL_SAMPLE),
        lambda: symm.fit(TWELVE_PIECE_LOSS, 3 * LARGE_SAMPLE).stderr,
    ),
    "fit, penalised": bind_inputs(
        lambda data: symm.fit("(y - dot(x, b))^2", data, "b", penalty="abs(b)/10"), SMALL_TABLE, LARGE_TABLE
    ),
    "simulate": (
        lambda: derive_huber().at(k=1).simulate(100, 1000),
        lambda: derive_hampel().at(k=1).simulate(1000, 5000),
    ),
    "tune, crossover": (
        lambda: symm.tune(derive_huber(), "k", efficiency=0.9, reference=SQUARED_LOSS),
        lambda: symm.crossover(derive_hampel(), derive(SQUARED_LOSS, CONTAMINATED_NORMAL).at(eps=0.1), "k"),
    ),
    "compare": (lambda: symm.compare([SQUARED_LOSS, ABSOLUTE_LOSS], [NORMAL]), format_large_comparison),
    "robustness, bias": (lambda: repr(derive_huber().robustness), lambda: derive(symm.likelihood("Beta(a, b)")).bias),
    "joint": (
        lambda: symm.joint(derive(SQUARED_LOSS, NORMAL), derive(ABSOLUTE_LOSS, NORMAL)),
        lambda: symm.joint(*(derive(losses.quantile(i / 10), NORMAL) for i in range(1, 10))),
    ),
    "u_statistic": (
        lambda: symm.u_statistic("|x1 - x2|").zeta(NORMAL),
        lambda: symm.u_statistic("|x1 - x2|").fit(LARGE_SAMPLE).stderr,
    ),
    "Hodges–Lehmann fit": bind_inputs(
        lambda x: symm.fit("|(x1 + x2)/2 - theta|", x), SMALL_SAMPLE, LARGE_SAMPLE[: 10**5]
    ),
    "trimmed_mean": (
        lambda: derive(symm.trimmed_mean("a"), NORMAL),
        lambda: symm.trimmed_mean(0.1).fit(LARGE_SAMPLE).stderr,
    ),
    "variational": (
        lambda: symm.variational("(y - f)^2 + a^2*f'^2").solve(),
        lambda: symm.variational("(y - f)^2 + a^4*f''^2").solve(),
    ),
    "smooth, by GCV": bind_inputs(symm.smooth, SMALL_SAMPLE, LARGE_SAMPLE),
    "threshold": (lambda: symm.threshold(penalties.soft()).risk(), lambda: symm.threshold(penalties.scad()).risk()),
    "sequence": bind_inputs(lambda y: symm.sequence(y).thresholded().values, SMALL_SAMPLE, LARGE_SAMPLE),
    "series": bind_inputs(lambda y: symm.series(np.linspace(0, 1, len(y)), y, 20), SMALL_SAMPLE, LARGE_SAMPLE),
    "density": bind_inputs(lambda x: symm.density(x, 20, 0.01, (-7, 7)), SMALL_SAMPLE, LARGE_SAMPLE),
    "rates.balance": (
        lambda: rates.balance("h^4 + 1/(n*h)", "h"),
        lambda: rates.balance("h^(2*s) + log(1/h)/(n*h^d) + 1/n", "h"),
    ),
    "rates.from_entropy": (
        lambda: rates.from_entropy("1/u"),
        lambda: rates.from_entropy("A*log(1/u)^b/u^r", margin="k"),
    ),
    "rates.simulated_radius": (
        lambda: rates.simulated_radius(DESIGN[:100]),
        lambda: rates.simulated_radius(LARGE_SAMPLE[:4000].reshape(-1, 20), sparsity=2),
    ),
    "rates.maximal": bind_inputs(rates.maximal, NORMAL, "Binomial(m, p)"),
    "empirical.bridge_covariance": bind_inputs(
        lambda function_count: empirical.bridge_covariance([f"|x - {i}|" for i in range(function_count)], NORMAL), 2, 8
    ),
    "empirical.count_subsets": bind_inputs(
        lambda point_count: empirical.count_subsets("a*x + b*y > c", "a, b, c", select_points(point_count)), 7, 100
    ),
    "empirical.vc_dimension": (
        lambda: empirical.vc_dimension("x <= t", "t"),
        lambda: empirical.vc_dimension("a*x^2 + b*y^2 + c*x*y + d*x + f*y <= g", list("abcdfg")),
    ),
    "empirical.paths": bind_inputs(lambda n: empirical.paths("x <= t", "t", NORMAL, n), 100, 5000),
    "symm derive": (
        lambda: run_command("derive", ABSOLUTE_LOSS, "Normal(mu, sigma)"),
        lambda: run_command("derive", TWELVE_PIECE_LOSS, "N(0, 3^2)"),
    ),
    "symm check": (
        lambda: run_command("check", "πσ²/2", "pi*sigma^2/2"),
        lambda: run_command("check", ABSOLUTE_LOSS, "F", "--influence", "sgn(x - θ₀)/(2f(θ₀))"),
    ),
    "symm simulate": bind_inputs(lambda n: run_command("simulate", ABSOLUTE_LOSS, NORMAL, "-n", n), "100", "10000"),
    "symm compare": (
        lambda: run_command("compare", SQUARED_LOSS, ABSOLUTE_LOSS, "--under", NORMAL),
        lambda: run_command(
            "compare", SQUARED_LOSS, ABSOLUTE_LOSS, "|x - theta|^(3/2)", "--under", NORMAL, "t(5)", "Laplace(0, 1)"
        ),
    ),
}


def main():
    print("| Call | Small, s | Large, s |\n|---|--:|--:|")
    for name, (run_small, run_large) in select_benchmarks(BENCHMARKS).items():
        small_seconds, _ = time_call(run_small)
        large_seconds, _ = time_call(run_large)
        print(f"| {name} | {small_seconds:.2f} | {large_seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
