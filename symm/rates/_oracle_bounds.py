"""The oracle inequalities of van de Geer's Part 2, as formulas."""

from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts
from symm._algebra.signs import NONNEGATIVE
from symm._core.context import run_in_context
from symm._notation.reader import Reader
from symm._numerics.special_functions import Phi
from symm._report.blocks import Block, Paragraph
from symm._report.formulas import build_formula
from symm.errors import ModelError
from symm.rates._cases import Quantities
from symm.rates._input import read_expressions
from symm.rates._results import RateResult


class _Candidate(NamedTuple):
    error: Expr  # the squared distance from the truth
    size: Expr


class _LemmaInput(NamedTuple):
    """The parsed arguments of a lemma."""

    candidates: list[_Candidate]
    constants: dict[str, Expr]  # by parameter name
    facts: Facts
    user_symbols: dict[sp.Symbol, sp.Symbol]


@run_in_context
def soft_threshold_bound(
    approximation: Any = "A", nonzero: Any = "N", *, n: Any = "n", sigma: Any = "sigma", delta: Any = "delta"
) -> RateResult:
    """Bound the squared error of soft thresholding, by Lemma 5.5.

    Parameters
    ----------
    approximation : str, number, sympy.Expr or sequence of these, default "A"
        The squared distance of each candidate from the truth.
    nonzero : str, number, sympy.Expr or sequence of these, default "N"
        The number of non-zero coefficients of each candidate.
    n : str, int or sympy.Expr, default "n"
        The sample size.
    sigma : str, number or sympy.Expr, default "sigma"
        The standard deviation of the noise.
    delta : str, number or sympy.Expr, default "delta"
        The lemma's constant δ, with 0 < δ ≤ 1.

    Returns
    -------
    RateResult
        The `bound`, the `threshold` at which it holds, and a lower bound on its `probability`.

    Raises
    ------
    ModelError
        If `approximation` and `nonzero` differ in length, or an argument is out of range.

    Examples
    --------
    >>> import symm
    >>> symm.rates.soft_threshold_bound().threshold
    sqrt(2)*sigma*sqrt(log(n))/sqrt(n)
    """
    arguments = _read_lemma_input(approximation, nonzero, "nonzero", {"n": n, "sigma": sigma, "delta": delta})
    n, sigma, delta = arguments.constants.values()
    facts = arguments.facts.with_facts(Fact(1 - delta, NONNEGATIVE))
    if not facts.is_consistent:
        raise ModelError(f"Lemma 5.5 requires 0 < delta <= 1, but `delta` is {delta}.")
    noise_level = sp.sqrt(2 * sp.log(n))
    threshold = sigma * noise_level / sp.sqrt(n)
    oracle_risk = sp.Min(*(error + 64 * threshold**2 * size / delta**2 for error, size in arguments.candidates))
    quantities = {
        "bound": (1 + delta**2) * oracle_risk,
        "threshold": threshold,
        "probability": (2 * Phi(noise_level) - 1) ** n,
    }
    return _build_result("5.5", "$‖θ̂ − θ‖²$", quantities, arguments._replace(facts=facts))


@run_in_context
def finite_class_bound(approximation: Any = "A", size: Any = "M", *, n: Any = "n", delta: Any = "delta") -> RateResult:
    """Bound the squared error of least squares over a finite class, with unit noise, by Lemma 7.1.

    Parameters
    ----------
    approximation : str, number or sympy.Expr, default "A"
        The squared distance of the class from the truth.
    size : str, int or sympy.Expr, default "M"
        The number of functions in the class.
    n : str, int or sympy.Expr, default "n"
        The sample size.
    delta : str, number or sympy.Expr, default "delta"
        The lemma's positive constant δ.

    Returns
    -------
    RateResult
        The `bound`, and a lower bound on its `probability`.

    Raises
    ------
    ModelError
        If the arguments describe several classes, or one is out of range.

    Examples
    --------
    >>> import symm
    >>> symm.rates.finite_class_bound().bound
    2*A + 576*delta**2 + 576*log(M)/n
    """
    arguments = _read_lemma_input(approximation, size, "size", {"n": n, "delta": delta})
    if len(arguments.candidates) > 1:
        raise ModelError(
            f"Lemma 7.1 applies to one class, but `size` has {len(arguments.candidates)} entries. "
            "For a choice among several classes, use `selection_bound`."
        )
    n, delta = arguments.constants.values()
    (candidate,) = arguments.candidates
    quantities = {
        "bound": 2 * candidate.error + 576 * delta**2 + 576 * sp.log(candidate.size) / n,
        "probability": 1 - sp.exp(-n * delta**2),
    }
    return _build_result("7.1", "$‖f̂ − f₀‖²$", quantities, arguments)


@run_in_context
def selection_bound(
    approximation: Any = "A", size: Any = "M", *, n: Any = "n", c: Any = "c", c1: Any = "c1"
) -> RateResult:
    """Bound the mean of the squared error plus the penalty c log(size)/n of a selected class, by Lemma 7.2.

    Parameters
    ----------
    approximation : str, number, sympy.Expr or sequence of these, default "A"
        The squared distance of each class from the truth.
    size : str, int, sympy.Expr or sequence of these, default "M"
        The number of functions in each class.
    n : str, int or sympy.Expr, default "n"
        The sample size.
    c, c1 : str, number or sympy.Expr, default "c" and "c1"
        The positive constants of the penalty and of the remainder c₁/n. The lemma does not give their values.

    Returns
    -------
    RateResult
        The `bound`.

    Raises
    ------
    ModelError
        If `approximation` and `size` differ in length, or an argument is out of range.

    Examples
    --------
    >>> import symm
    >>> symm.rates.selection_bound().bound
    2*A + 2*c*log(M)/n + c1/n
    """
    arguments = _read_lemma_input(approximation, size, "size", {"n": n, "c": c, "c1": c1})
    n, c, c1 = arguments.constants.values()
    oracle_risk = sp.Min(*(candidate.error + c * sp.log(candidate.size) / n for candidate in arguments.candidates))
    return _build_result("7.2", "$E(‖f̂ − f₀‖² + pen(f̂))$", {"bound": 2 * oracle_risk + c1 / n}, arguments)


def _read_lemma_input(errors: Any, sizes: Any, size_name: str, constant_sources: dict[str, Any]) -> _LemmaInput:
    """Parse and validate the arguments of a lemma. `size_name` is the public name of the parameter `sizes`."""
    errors = list(errors) if np.ndim(errors) else [errors]
    sizes = list(sizes) if np.ndim(sizes) else [sizes]
    count = len(errors)
    if count == 0 or len(sizes) != count:
        raise ModelError(
            f"`approximation` and `{size_name}` must have the same positive length, not {count} and {len(sizes)}."
        )
    reader = Reader()
    values, facts = read_expressions([*errors, *sizes, *constant_sources.values()], (), reader)
    candidates = list(map(_Candidate, values[:count], values[count : 2 * count], strict=True))
    constants = dict(zip(constant_sources, values[2 * count :], strict=True))
    for error, size in candidates:
        if error.is_negative or size.is_negative:
            raise ModelError(f"`approximation` and `{size_name}` must not be negative, but are {error} and {size}.")
    for name, value in constants.items():
        if value.is_negative or value == 0:
            raise ModelError(f"`{name}` must be positive, not {value}.")
    return _LemmaInput(candidates, constants, facts, reader.user_symbols)


def _build_result(lemma_number: str, label: str, quantities: Quantities, arguments: _LemmaInput) -> RateResult:
    blocks: list[Block] = [Paragraph(f"Lemma {lemma_number}", []), build_formula(label, quantities["bound"], sign="≤")]
    if "threshold" in quantities:
        blocks += [Paragraph("", ["at the threshold"]), build_formula("$λ$", quantities["threshold"])]
    if "probability" in quantities:
        blocks += [Paragraph("", ["with a probability of at least"]), build_formula("$p$", quantities["probability"])]
    return RateResult(quantities, arguments.facts, blocks, arguments.user_symbols)
