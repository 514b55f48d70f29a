"""Compare 60 derivations that are not among the tests' cases with SciPy's quadrature of an independently written ψ."""

import argparse
import itertools
import time
import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np
import sympy as sp
from accuracy_problems import CONSTANT_VALUES, LITERATURE_PROBLEMS, draw_location_problem
from scipy import integrate

import symm

DEFAULT_PROBLEM_COUNT = 60
THETA_TOLERANCE = 1e-6
VARIANCE_RELATIVE_TOLERANCE = 1e-4
JACOBIAN_STEP = 3e-5
DISCRETE_SUPPORT_END = 150  # the discrete laws have negligible mass from here on
BREAKPOINT_LEVELS = (0.001, 0.1, 0.5, 0.9, 0.999)  # the quadrature splits the support at these quantiles


class Outcome(NamedTuple):
    category: str
    seconds: float
    details: str = ""


def compute_expectation(function, law, kinks):
    """Return the mean of the array-valued `function` under the SciPy `law`."""
    lower, upper = law.support()
    if hasattr(law, "pmf"):
        return sum(function(x) * law.pmf(x) for x in range(int(lower), DISCRETE_SUPPORT_END))

    def evaluate_integrand(x):
        return np.nan_to_num(function(x) * law.pdf(x))

    breakpoints = np.unique(np.clip([lower, upper, *law.ppf(BREAKPOINT_LEVELS), *kinks], lower, upper))
    return sum(
        integrate.quad_vec(evaluate_integrand, start, end, epsabs=1e-11, epsrel=1e-9, limit=60)[0]
        for start, end in itertools.pairwise(breakpoints)
    )


def compute_reference(problem, theta):
    """Return the Newton step V⁻¹Eψ, which is 0 at θ₀, and the sandwich variance, both at `theta`."""

    def evaluate_psi(x, point):
        return np.array(problem.psi(x, *point), float, ndmin=1)

    def compute_mean_psi(point):
        return compute_expectation(lambda x: evaluate_psi(x, point), problem.law, problem.find_kinks(*point))

    def evaluate_outer_product(x):
        psi = evaluate_psi(x, theta)
        return np.outer(psi, psi)

    steps = JACOBIAN_STEP * np.eye(len(theta))
    differences = [compute_mean_psi(theta + step) - compute_mean_psi(theta - step) for step in steps]
    V = np.transpose(differences) / (2 * JACOBIAN_STEP)
    J = compute_expectation(evaluate_outer_product, problem.law, problem.find_kinks(*theta))
    inverse = np.linalg.inv(V)
    return inverse @ compute_mean_psi(theta), inverse @ J @ inverse.T


def evaluate_derivation(derivation):
    """Return θ₀ and the variance of `derivation` as arrays, at `CONSTANT_VALUES`."""
    exprs = (derivation.psi, derivation.theta0, derivation.variance, *derivation.assumptions)
    names = {symbol.name for expr in exprs for symbol in expr.free_symbols}
    values = {name: value for name, value in CONSTANT_VALUES.items() if name in names}
    if not derivation.closed_form:
        derivation = derivation.at(values)
    substitution = {name: sp.Rational(value) for name, value in values.items()}
    theta0 = np.array(sp.N(derivation.theta0.subs(substitution)), float)
    variance = np.array(sp.N(derivation.variance.subs(substitution)), float)
    return theta0.ravel(), variance


def run_problem(problem):
    """Derive `problem`, and classify the result by comparison with the reference."""
    start = time.perf_counter()
    try:
        derivation = symm.derive(problem.criterion, problem.model, problem.params, assume=problem.assume)
        seconds = time.perf_counter() - start
        theta0, variance = evaluate_derivation(derivation)
    except symm.SymmError as error:
        return Outcome("refused", time.perf_counter() - start, str(error))
    with warnings.catch_warnings(action="ignore"):
        newton_step, expected = compute_reference(problem, theta0)
    variance_tolerance = VARIANCE_RELATIVE_TOLERANCE * np.abs(expected).max()
    if np.abs(newton_step).max() > THETA_TOLERANCE or np.abs(variance - expected).max() > variance_tolerance:
        return Outcome("WRONG", seconds, f"θ₀ is off by {newton_step}; {variance} against {expected}")
    if derivation.closed_form:
        return Outcome("closed form", seconds)
    return Outcome("implicit limit" if derivation.equations else "integral", seconds)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "random_count",
        nargs="?",
        type=int,
        default=DEFAULT_PROBLEM_COUNT - len(LITERATURE_PROBLEMS),
        help="the number of random combinations of a loss and a law",
    )
    parser.add_argument(
        "seed", nargs="?", type=int, default=0, help="only the seed 0 also runs the problems from the literature"
    )
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    rng = np.random.default_rng(arguments.seed)
    problems = list(LITERATURE_PROBLEMS) if arguments.seed == 0 else []
    problems += [draw_location_problem(rng) for _ in range(arguments.random_count)]
    outcomes = []
    for problem in problems:
        outcome = run_problem(problem)
        outcomes.append(outcome)
        print(f"{outcome.category:15} {outcome.seconds:5.2f} s  {problem.name}  {outcome.details}", flush=True)
    category_counts = dict(Counter(outcome.category for outcome in outcomes))
    seconds = [outcome.seconds for outcome in outcomes]
    print(category_counts, f"median {np.median(seconds):.2f} s, maximum {max(seconds):.1f} s")


if __name__ == "__main__":
    main()
