"""`uniform_limits`: the uniform law of large numbers and the uniform central limit theorem for a VC class."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, override

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import TooManyCasesError, collect_assumptions, split_cases
from symm._algebra.facts import Facts
from symm._algebra.regions import to_display_condition
from symm._core.branch import find_switches
from symm._core.context import run_in_context
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import has_any_symbol
from symm._distributions.model import Model
from symm._integration.engine import ExpectationEngine
from symm._integration.interval import DivergentIntegral
from symm._integration.model_validation import validate_model
from symm._notation.reader import Reader
from symm._problem.model_input import read_model
from symm._report.blocks import Block, Formula, Paragraph, Part, join_with_commas
from symm._report.document import Document, Printable
from symm.empirical._envelopes import compute_envelope, compute_infimum, to_display_envelope
from symm.empirical._indexed_class import IndexedClass, read_indexed_class
from symm.errors import ModelError

_INTEGRABILITY_DESCRIPTIONS = frozendict(
    {0: "was not shown to be integrable", 1: "is integrable, but its square is not", 2: "is square integrable"}
)


class _Integrability(NamedTuple):
    """The highest order, at most 2, at which a moment is proved finite, and the conditions of that proof."""

    order: int
    assumptions: tuple[Any, ...] = ()


@run_in_context
def uniform_limits(member: Any, params: Any, model: Any = None, *, assume: Any = ()) -> UniformLimits:
    """Check whether a class is Glivenko–Cantelli or Donsker, by van de Geer's Theorems 3.2.3 and 4.4.7.

    Parameters
    ----------
    member : str, condition or sympy.Expr
        A set or function of the class.
    params : str or sequence
        The parameters that index the class.
    model : str, sympy.stats variable or frozen scipy.stats law, optional
        The law of one observation. By default the result holds for every law.
    assume : str, condition or sequence of these, optional
        The range of the parameters, and inequalities on the constants.

    Returns
    -------
    UniformLimits
        The verdict and the envelope.

    Raises
    ------
    ModelError
        If `member` has none of the variables of `model`, or a parameter is a symbol of `model`.

    Examples
    --------
    >>> import symm
    >>> symm.empirical.uniform_limits("abs(x - t)", "t", "StudentT(2)", assume="-1 < t < 1").verdict
    'Glivenko-Cantelli'
    """
    reader = Reader()
    law = None if model is None else read_model(model, reader)
    indexed_class = read_indexed_class(member, params, assume, reader)
    if law is not None:
        indexed_class = _restrict_to_support(indexed_class, law)
    dimension_bound = indexed_class.bound_dimension()
    vc_argument = None if dimension_bound is None else dimension_bound.argument
    envelope = _find_envelope(indexed_class, law)
    if envelope is None:
        return UniformLimits(None, vc_argument, 0, ())
    integrability = _prove_integrability(envelope, indexed_class, law)
    display_envelope = to_display_envelope(envelope, indexed_class).xreplace(reader.user_symbols)
    return UniformLimits(display_envelope, vc_argument, integrability.order, integrability.assumptions)


def _restrict_to_support(indexed_class: IndexedClass, model: Model) -> IndexedClass:
    """Return `indexed_class` with the support of `model` as the range of its variables."""
    if shared_symbols := [param for param in indexed_class.params if param in (*model.names, *model.constants)]:
        raise ModelError(f"The parameter {shared_symbols[0]} is also a symbol of `model`. Rename it.")
    if not has_any_symbol(indexed_class.member, model.names):
        raise ModelError(
            f"`member` must depend on the model's variables {list(model.names)}, but it is {indexed_class.member}."
        )
    constant_facts = [fact for fact in indexed_class.facts.facts if not has_any_symbol(fact.expr, model.names)]
    facts = validate_model(model, constant_facts)
    return replace(indexed_class, facts=facts.with_facts(*model.find_support(facts)))


def _find_envelope(indexed_class: IndexedClass, model: Model | None) -> Expr | None:
    """Return an envelope that holds almost surely under `model`, or None if none can be derived."""
    if indexed_class.is_set_class:
        return S.One
    may_have_atoms = model is None or model.has_atoms
    with suppress(ControlFlowSignal, TooManyCasesError):
        # `compute_envelope` ignores isolated points, which matter if they have positive probability.
        if not (may_have_atoms and _has_isolated_points(indexed_class)):
            return compute_envelope(indexed_class)
    return None


def _has_isolated_points(indexed_class: IndexedClass) -> bool:
    """Return whether the member branches on both signs of an expression in the variables, as `x == 0` does."""
    switches = [
        expr for expr in find_switches(indexed_class.function) if not has_any_symbol(expr, indexed_class.params)
    ]
    return any(-switch in switches for switch in switches)


def _prove_integrability(envelope: Expr, indexed_class: IndexedClass, model: Model | None) -> _Integrability:
    """Return which moments of `envelope` are finite. Without a named law, that requires a bounded envelope."""
    if envelope.has(sp.oo):
        return _Integrability(0)
    facts = Facts(fact for fact in indexed_class.facts.facts if not has_any_symbol(fact.expr, indexed_class.params))
    if model is None or model.unspecified_laws:
        variables = indexed_class.variables
        if model is not None:
            variables = [name for name in model.names if name in variables]
        return _Integrability(2 if _is_bounded(envelope, variables, facts) else 0)
    constant_facts = Facts(fact for fact in facts.facts if not has_any_symbol(fact.expr, model.names))
    for order in (2, 1):
        with suppress(DivergentIntegral):
            return _Integrability(order, _find_convergence_conditions(envelope**order, model, constant_facts))
    return _Integrability(0)


def _is_bounded(envelope: Expr, variables: list[sp.Symbol], facts: Facts) -> bool:
    """Return whether `envelope` is proved to be bounded over `variables`."""
    try:
        infima = split_cases(partial(compute_infimum, -envelope, variables), facts).values
    except ControlFlowSignal, TooManyCasesError, ModelError:
        return False
    return not any(infimum.has(sp.oo, -sp.oo) for infimum in infima)


def _find_convergence_conditions(integrand: Expr, model: Model, facts: Facts) -> tuple[Any, ...]:
    """Return the conditions under which `integrand` has a finite mean. Raise `DivergentIntegral` if it has none."""

    def compute_mean(case_facts: Facts) -> Expr:
        return ExpectationEngine(model, case_facts).compute_mean(integrand, needs_value=False)

    tree = split_cases(partial(collect_assumptions, compute_mean), facts)
    positive_exprs = [expr for assumptions, _ in tree.values for expr in assumptions]
    return tuple(map(to_display_condition, Facts().with_facts(*positive_exprs).facts))


@dataclass(frozen=True, repr=False)
class UniformLimits(Printable):
    """The uniform limit theorems that apply to a class.

    The theorems give sufficient conditions, so False means only that a property was not established.

    Attributes
    ----------
    envelope : sympy.Expr or None
        The envelope of the class, or None if it was not found.
    assumptions : tuple
        The conditions on the constants under which the verdict holds.
    """

    envelope: Expr | None
    _vc_argument: str | None
    _moment_order: int
    assumptions: tuple[Any, ...]

    @property
    def glivenko_cantelli(self) -> bool:
        """Whether the class was proved to be VC with an integrable envelope."""
        return bool(self._vc_argument) and self._moment_order >= 1

    @property
    def donsker(self) -> bool:
        """Whether the class was proved to be VC with a square-integrable envelope."""
        return bool(self._vc_argument) and self._moment_order == 2

    @property
    def verdict(self) -> str:
        """The strongest proved property: "Donsker", "Glivenko-Cantelli" or "not established"."""
        if self.donsker:
            return "Donsker"
        return "Glivenko-Cantelli" if self.glivenko_cantelli else "not established"

    @override
    def _build_document(self) -> Document:
        vc_text = _to_sentence_case(self._vc_argument or "it was not shown to be a VC class")
        envelope_text = "was not found" if self.envelope is None else _INTEGRABILITY_DESCRIPTIONS[self._moment_order]
        text = f"{vc_text}. The envelope $G$ {envelope_text}."
        if self.donsker:
            text += " Theorem 4.4.7 applies."
        elif self.glivenko_cantelli:
            text += " Theorem 3.2.3 applies."
        parts: list[Part] = [text]
        if self.assumptions:
            parts += [" This needs ", *join_with_commas(self.assumptions), "."]
        blocks: list[Block] = [Paragraph(_to_sentence_case(self.verdict).replace("-", "–"), parts)]
        if self.envelope is not None:
            blocks.append(Formula("$G$", self.envelope))
        return Document(blocks)


def _to_sentence_case(text: str) -> str:
    """Capitalise the first letter of `text`. Unlike `str.capitalize`, keep the case of the others."""
    return text[0].upper() + text[1:]
