"""Time a grid of 30 derivations: symm from the text, against `diff` and `sympy.stats.E` with θ₀ given.

Each case runs in a new process, timed after the imports and one trivial derivation, with a timeout of 15 seconds.
The argument `symm` skips the peer.
"""

import argparse
import json
import multiprocessing
import statistics
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sympy as sp
import sympy.stats
from timing import time_call

import symm

TIMEOUT_SECONDS = 15
RELATIVE_TOLERANCE = 1e-9
CASES_PATH = Path(__file__).parents[1] / "tests/cases/grid.jsonl"
# The weights and laws of the one mixture in the grid.
MIXTURE_COMPONENTS = [("1 - eps", "Normal(mu, sigma)"), ("eps", "Normal(mu, h*sigma)")]


class Measurement(NamedTuple):
    seconds: float
    is_correct: bool


def derive_case(case):
    return symm.derive(case["loss"], case["model"], case["params"], assume=case["assume"])


def prepare_symm_call(case):
    """Return a function that derives the variance of `case` from its text."""
    return lambda: derive_case(case).variance


def prepare_sympy_call(case):
    """Return a function that derives the variance of `case` with SymPy, given θ₀ and the signs of the constants."""
    derivation = derive_case(case)
    positive_symbols = {
        assumption.lhs for assumption in derivation.assumptions if assumption.rel_op == ">" and assumption.rhs == 0
    }
    convert = partial(to_sympy_expression, positive_symbols=positive_symbols)
    params = map(convert, derivation.params)
    theta0 = dict(zip(params, map(convert, sp.Matrix([derivation.theta0])), strict=True))
    components = build_components(case["model"], convert)
    loss = convert(symm.parse(case["loss"]))
    return partial(derive_variance_with_sympy, loss, convert(sp.Symbol("x")), theta0, components)


def to_sympy_expression(expr, positive_symbols):
    """Return `expr` without symm's normal quantile function, and with real or positive symbols."""
    if expr.has(symm.parse("Phiinv(p)").func):
        expr = expr.rewrite(sp.erf)
    replacements = {
        symbol: sp.Symbol(symbol.name, real=True, positive=True if symbol in positive_symbols else None)
        for symbol in expr.free_symbols
    }
    return expr.xreplace(replacements)


def build_components(model, convert):
    """Return the text `model` as pairs of a weight and a `sympy.stats` variable."""

    def build_variable(law):
        family, _, arguments = law.strip().removesuffix(")").partition("(")
        return getattr(sympy.stats, family)("X", *map(convert, symm.parse(f"({arguments},)")))

    statements = model.partition("~")[2]
    if "Mixture" in statements:
        return [(convert(symm.parse(weight)), build_variable(law)) for weight, law in MIXTURE_COMPONENTS]
    law, _, shift_statement = statements.partition(";")
    shift = convert(symm.parse("mu")) if shift_statement else 0
    return [(1, build_variable(law) + shift)]


def derive_variance_with_sympy(loss, x, theta0, components):
    """Return the sandwich V⁻¹JV⁻ᵀ at `theta0`, which maps each parameter to its true value."""

    def compute_mean(expr):
        return sum(weight * sympy.stats.E(expr.subs(theta0).subs(x, variable)) for weight, variable in components)

    params = list(theta0)
    psi = sp.Matrix([loss]).jacobian(params).T
    inverse = psi.jacobian(params).applyfunc(compute_mean).inv()
    return inverse * (psi * psi.T).applyfunc(compute_mean) * inverse.T


def is_correct_variance(variance, case):
    """Return whether `variance` is a closed form that has the reference value at the first point of `case`."""
    point = case["points"][0]
    values = {symbol: sp.Rational(point["at"][symbol.name]) for symbol in variance.free_symbols}
    actual = sp.Matrix([variance]).subs(values)
    if actual.has(sp.Integral):
        return False
    expected = sp.Matrix([[sp.Float(entry) for entry in row] for row in point["variance"]])
    return bool((actual.evalf() - expected).norm() < RELATIVE_TOLERANCE * expected.norm())


def run_worker(prepare_call, case, connection):
    """Send a message on `connection` when the timed call starts, and then its `Measurement`."""
    symm.derive("(x - theta)**2", "x ~ Uniform(0, 1)")
    derive_variance = prepare_call(case)
    connection.send("started")
    start = time.perf_counter()
    try:
        seconds, variance = time_call(derive_variance)
        connection.send(Measurement(seconds, is_correct_variance(variance, case)))
    except Exception:  # SymPy raises errors of many types
        connection.send(Measurement(time.perf_counter() - start, is_correct=False))


def measure_in_subprocess(prepare_call, case):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("spawn").Process(target=run_worker, args=(prepare_call, case, sender))
    process.start()
    receiver.recv()
    measurement = receiver.recv() if receiver.poll(TIMEOUT_SECONDS) else Measurement(TIMEOUT_SECONDS, is_correct=False)
    process.kill()
    return measurement


def run_benchmark(title, prepare_call, cases):
    """Measure all `cases`, print one table row, and return the total seconds."""
    measurements = [measure_in_subprocess(prepare_call, case) for case in cases]
    correct_count = sum(measurement.is_correct for measurement in measurements)
    seconds = [measurement.seconds for measurement in measurements]
    print(f"| {title} | {correct_count} | {statistics.median(seconds):.3f} s | {sum(seconds):.2f} s |", flush=True)
    return sum(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=["symm"], help="skip the peer")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in CASES_PATH.read_text(encoding="utf-8").splitlines()]
    print(f"| Route | Right of {len(cases)} | Median | Total |\n|---|--:|--:|--:|")
    symm_seconds = run_benchmark("symm, from the text", prepare_symm_call, cases)
    if arguments.only is None:
        peer_seconds = run_benchmark("`diff` and `sympy.stats.E`, θ₀ given", prepare_sympy_call, cases)
        print(f"\nsymm is {peer_seconds / symm_seconds:.0f} times faster.")


if __name__ == "__main__":
    main()
