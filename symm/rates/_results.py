"""The result class of the symbolic functions in `symm.rates`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, override

import sympy as sp
from sympy import Expr

from symm._algebra.facts import Fact, Facts
from symm._algebra.regions import remove_implied_facts, to_display_condition
from symm._checking.claims import check_claim
from symm._checking.comparison import ComparisonSettings
from symm._checking.verdict import Verdict
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols
from symm._notation.reader import Reader
from symm._problem.claim_input import read_claim
from symm._report.blocks import Block, Paragraph, Part, join_with_commas
from symm._report.document import Document, Printable
from symm._report.formulas import build_formula
from symm.errors import ModelError
from symm.rates._cases import Quantities
from symm.rates._order_claims import check_order_claim, find_generic_constants, strip_landau_symbols
from symm.rates._orders import delta, n


@dataclass(frozen=True, repr=False, eq=False)
class RateResult(Printable):
    """A rate or a bound. The function that returns it lists which of the quantities it has.

    Attributes
    ----------
    argument, value, radius, integral, bound, threshold, probability : sympy.Expr
        The quantities of the problem.
    rate : sympy.Expr
        `value` up to a constant factor, as n → ∞.
    exponent, log_exponent : sympy.Expr
        The rate has the order n^(−exponent) (log n)^log_exponent.
    exact : bool
        Whether all quantities other than `rate` are exact.
    assumptions : tuple
        The conditions under which the quantities hold.
    """

    _quantities: Quantities
    _facts: Facts
    _blocks: Sequence[Block]
    _user_symbols: dict[sp.Symbol, sp.Symbol]
    _inexact_names: tuple[str, ...] = ()  # the quantities other than `rate` that hold only up to a constant

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._quantities:
            raise AttributeError(name)
        value = self._quantities[name]
        return None if value is None else value.xreplace(self._user_symbols)

    @override
    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._quantities]

    @property
    def exact(self) -> bool:
        """Whether all quantities other than `rate` are exact, rather than valid up to a constant."""
        return not self._inexact_names

    @property
    def assumptions(self) -> tuple[Any, ...]:
        """The conditions under which the quantities hold, apart from n > 0 and δ > 0."""
        facts = [
            self._clear_denominator(fact)
            for fact in self._facts.facts
            if get_free_symbols(fact.expr) and fact.expr not in (n, delta)
        ]
        return tuple(map(to_display_condition, remove_implied_facts(facts, Facts())))

    def _clear_denominator(self, fact: Fact) -> Fact:
        numerator, denominator = fact.expr.as_numer_denom()
        return fact._replace(expr=numerator) if self._facts.prove_sign(denominator) == 1 else fact

    @run_in_context
    def check(self, **claims: Any) -> Verdict:
        """Check claimed values: an exact quantity for equality, and any other up to a constant factor.

        Parameters
        ----------
        **claims : str, number or sympy.Expr
            The claims, by the name of the quantity. A rate may be written with ``O(…)`` or a factor ``C``.

        Returns
        -------
        Verdict
            True if every claim is correct.

        Raises
        ------
        ModelError
            If `claims` is empty, or names a quantity that the result does not have.
        NotationError
            If a claim cannot be parsed.

        Examples
        --------
        >>> import symm
        >>> symm.rates.balance("h^4 + 1/(n*h)", "h").check(rate="O(n^(-4/5))").status
        'correct'
        """
        quantities = {name: value for name, value in self._quantities.items() if value is not None}
        if not claims or claims.keys() - quantities.keys():
            raise ModelError(f"`check` takes claims for some of {list(quantities)}, not {list(claims)}.")
        verdicts = {name: self._check_quantity(name, source, quantities[name]) for name, source in claims.items()}
        return Verdict.combine_parts(verdicts)

    def _check_quantity(self, name: str, source: Any, truth: Expr) -> Verdict:
        reader = Reader()
        fact_symbols = (symbol for fact in self._facts.facts for symbol in get_free_symbols(fact.expr))
        reader.scope.declare_symbols({*truth.free_symbols, *fact_symbols})
        problem_symbols = set(reader.scope.variables.values())

        is_exact = name != "rate" and name not in self._inexact_names
        if not is_exact and isinstance(source, str):
            source = strip_landau_symbols(source)
        claim, decimals = read_claim(source, reader)
        settings = ComparisonSettings(self._facts, decimals=decimals)
        if is_exact:
            return check_claim(claim, truth, settings)
        unit_values = dict.fromkeys(find_generic_constants(claim, problem_symbols), 1)
        return check_order_claim(settings.substitute_decimals(claim).xreplace(unit_values), truth, self._facts)

    @override
    def _build_document(self) -> Document:
        blocks = list(self._blocks)
        if assumptions := self.assumptions:
            blocks.append(Paragraph("Assumptions", [*join_with_commas(assumptions), "."]))
        return Document(blocks)


def build_rate_blocks(label: Part, rate: Expr) -> list[Block]:
    """Return the report section that states `label` ≍ `rate`."""
    return [Paragraph("Rate", ["Up to a constant, as $n → ∞$,"]), build_formula(label, rate, sign="≍")]
