"""Helpers for the tests. No oracle here calls symm."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.parsing.sympy_parser import convert_xor, parse_expr, rationalize, standard_transformations

import symm

TEST_DIRECTORY = Path(__file__).parent
requires_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

# symm's special functions, and an example of an unspecified law, in terms of SymPy's own functions.
REFERENCE_FUNCTIONS = {
    "Phi": lambda u: sp.erfc(-u / sp.sqrt(2)) / 2,
    "phi": lambda u: sp.exp(-(u**2) / 2) / sp.sqrt(2 * sp.pi),
    "Phiinv": lambda p: sp.sqrt(2) * sp.erfinv(2 * p - 1),
    "gammainc": lambda a, x: sp.lowergamma(a, x) / sp.gamma(a),
    "betainc": lambda a, b, x: sp.betainc_regularized(a, b, 0, x),
    "Li": sp.polylog,
    "F": lambda u: (1 + sp.exp(-u)) ** -2,
    "f": lambda u: 2 * sp.exp(-u) * (1 + sp.exp(-u)) ** -3,
    "ind": lambda condition: sp.Piecewise((1, condition), (0, True)),
    "abs": sp.Abs,
    "max": sp.Max,
    "min": sp.Min,
}


def load_cases(name):
    """Return the records of `cases/<name>.jsonl`."""
    lines = (TEST_DIRECTORY / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def parametrize_cases(cases):
    return pytest.mark.parametrize("case", cases, ids=[case["id"] for case in cases])


def derive_case(case):
    criterion = case.get("loss") or symm.equations(case["equations"])
    return symm.derive(criterion, case["model"], case["params"], assume=case["assume"], effort=0)


def list_entries(value):
    return list(value) if isinstance(value, sp.MatrixBase) else [value]


def evaluate_entries(value, **point):
    """Return the entries of a scalar or matrix as floats, with values for its symbols by keyword."""
    values = {sp.Symbol(name): sp.Rational(str(number)) for name, number in point.items()}
    return np.array([float(sp.N(entry.subs(values), 15)) for entry in list_entries(value)])


def evaluate_scalar(value, **point):
    return evaluate_entries(value, **point).item()


def parse_reference(source):
    """Parse with SymPy's parser: Python syntax, plus `^` for powers. A name that is not called is a symbol."""
    if isinstance(source, str):
        symbols = {name: sp.Symbol(name) for name in set(re.findall(r"\b[A-Za-z]\w*\b(?!\()", source))}
        names = REFERENCE_FUNCTIONS | {k: v for k, v in symbols.items() if k not in ("pi", "oo", "True", "EulerGamma")}
        source = parse_expr(source, names, (*standard_transformations, convert_xor, rationalize))
    if isinstance(source, list):
        return sp.Matrix([parse_reference(row) if isinstance(row, str) else row for row in source])
    return sp.S(source)


def to_reference_functions(expr):
    """Replace symm's special functions with SymPy's, and each symbol with the plain one of its name."""
    expr = expr.xreplace({symbol: sp.Symbol(symbol.name) for symbol in expr.free_symbols})
    return expr.replace(
        lambda node: node.is_Function and node.func.__name__ in REFERENCE_FUNCTIONS,
        lambda node: REFERENCE_FUNCTIONS[node.func.__name__](*node.args),
    )


def iter_admissible_points(symbols, conditions):
    """Yield seeded rational points of both signs at which all `conditions` hold."""
    rng = np.random.default_rng(0)
    for _ in range(5000 if symbols else 1):
        values = rng.choice([-1, 1, 1], len(symbols)) * np.exp(rng.normal(size=len(symbols)))
        point = {symbol: sp.Rational(f"{value:.4g}") for symbol, value in zip(symbols, values, strict=True)}
        if all(condition.xreplace(point) for condition in conditions):
            yield point


def assert_same_formula(actual, expected, assume=(), point_count=12):
    """Assert that two formulas or matrices agree to 20 digits at points where `assume` holds and `expected` is real.

    `expected` and each condition in `assume` go through `parse_reference`.
    """
    expected = parse_reference(expected)
    assert getattr(actual, "shape", ()) == getattr(expected, "shape", ()), f"{actual} != {expected}"
    conditions = [parse_reference(source) for source in ([assume] if isinstance(assume, str) else assume)]
    for entries in zip(list_entries(sp.S(actual)), list_entries(expected), strict=True):
        pair = sp.Tuple(*map(to_reference_functions, entries))
        assert not pair.atoms(AppliedUndef), f"{pair} calls a function without a reference value"
        symbols = sorted(sp.Tuple(pair, *conditions).free_symbols, key=str)
        compared_count = 0
        for point in iter_admissible_points(symbols, conditions):
            actual_value, expected_value = (sp.N(expr.xreplace(point), 30) for expr in pair)
            if not expected_value.is_extended_real:
                continue
            error = 0 if actual_value == expected_value else abs(actual_value - expected_value)
            assert error == 0 or error < 1e-20 * (1e-10 + abs(expected_value)), f"{actual} != {expected} at {point}"
            compared_count += 1
            if compared_count == point_count:
                break
        assert compared_count == (point_count if symbols else 1), f"{expected} has too few admissible points"


def measure_overfull_width(document, output_directory):
    """Compile a LaTeX document, and return the largest excess width of a line in points."""
    (output_directory / "page.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"]
    process = subprocess.run(command, cwd=output_directory, capture_output=True, text=True, errors="replace")
    assert process.returncode == 0, process.stdout[-1500:]
    return max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", process.stdout)), default=0)
