"""A parsed request to fit, which is reused for all tables with the same column names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sympy as sp

from symm._algebra.facts import Fact, Facts
from symm._algebra.signs import NONNEGATIVE, POSITIVE
from symm._core.branch import to_branch_form
from symm._core.traversal import Symbols, find_nodes, get_free_symbols, has_any_symbol
from symm._estimation.estimators.base import Estimator
from symm._estimation.estimators.selection import VectorLengths, compile_estimator
from symm._estimation.penalized.separable import SeparablePenalty
from symm._estimation.tables.columns import create_missing_column_error
from symm._estimation.tables.sample import Sample
from symm._notation.names import normalize_name
from symm._problem.criteria import Criterion, Loss
from symm._problem.vectors import expand_symbols, find_vector_pairs
from symm.errors import ModelError


@dataclass(frozen=True, eq=False)
class FitTask:
    """A criterion whose constants all have values, with its penalty."""

    criterion: Criterion
    variables: Symbols
    vector_pairs: dict[sp.Symbol, sp.Symbol]  # the variable that each vector parameter multiplies
    domain: tuple[Fact, ...]  # the conditions on each row
    penalty: SeparablePenalty | None = None
    _estimators: dict[VectorLengths, Estimator] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_estimators": {}}  # generated functions cannot be pickled

    @property
    def has_loss(self) -> bool:
        """Whether the estimate minimises an objective."""
        return isinstance(self.criterion, Loss)

    def get_vector_lengths(self, sample: Sample) -> VectorLengths:
        """Return the length in `sample` of each vector parameter and its variable."""
        pairs = self.vector_pairs.items()
        return tuple([(symbol, sample.columns[pair[1]].shape[2]) for pair in pairs for symbol in pair])

    def expand_params(self, lengths: VectorLengths) -> Symbols:
        """Return the parameters with each vector replaced by its coordinates."""
        return expand_symbols(self.criterion.params, dict(lengths)) if lengths else self.criterion.params

    def get_estimator(self, lengths: VectorLengths) -> Estimator:
        """Return the estimator for vectors of these `lengths`. This cache is faster than hashing the criterion."""
        if lengths not in self._estimators:
            positive_exprs = tuple(fact.expr for fact in self.domain if fact.signs == POSITIVE)
            self._estimators[lengths] = compile_estimator(self.criterion, self.variables, lengths, positive_exprs)
        return self._estimators[lengths]


@lru_cache(maxsize=128)
def create_derived_task(criterion: Criterion, observed_variables: Symbols, column_names: tuple[str, ...]) -> FitTask:
    """Return the task for the `criterion` of a derivation, whose model defines `observed_variables`."""
    if constants := [symbol for symbol in criterion.symbols if symbol not in observed_variables]:
        raise ModelError(f"Give the criterion's constants values first, as in .at({constants[0].name}=...).")
    return create_fit_task(criterion, column_names)


def create_fit_task(criterion: Criterion, column_names: tuple[str, ...]) -> FitTask:
    """Return the task without a penalty. Each symbol of `criterion` but the parameters must be in `column_names`."""
    variables = tuple(criterion.symbols)
    normalized_names = set(map(normalize_name, column_names))
    for variable in variables:
        if normalize_name(variable.name) not in normalized_names:
            raise create_missing_column_error(variable.name, column_names)
    if not variables:
        raise ModelError("The criterion does not involve the data.")
    if not Facts(criterion.find_parameter_space(variables)).is_consistent:
        raise ModelError("The assumptions on the parameters contradict each other.")
    return FitTask(criterion, variables, find_vector_pairs(criterion), _infer_domain(criterion, variables))


def _infer_domain(criterion: Criterion, variables: Symbols) -> tuple[Fact, ...]:
    """Return the non-trivial conditions on `variables` alone: the stated ones, and those for a real criterion."""

    def depends_on_data_only(expr: sp.Expr) -> bool:
        symbols = get_free_symbols(expr)
        return bool(symbols) and symbols <= set(variables)

    stated_facts = (*criterion.support, *criterion.assumptions)
    facts = [
        fact for fact in (*stated_facts, *_iter_argument_facts(criterion, variables)) if depends_on_data_only(fact.expr)
    ]
    # A strict inequality makes the corresponding weak one redundant.
    facts = [fact for fact in facts if 0 not in fact.signs or Fact(fact.expr) not in facts]
    return tuple(fact for fact in dict.fromkeys(facts) if not Facts().can_prove(fact))


def _iter_argument_facts(criterion: Criterion, variables: Symbols) -> Iterator[Fact]:
    """Yield the sign that the factor in `variables` needs in each argument of a logarithm or a fractional power."""
    for expr in criterion.expressions:
        if find_nodes(expr, sp.Piecewise):  # a row need not reach the branch with the call
            continue
        for node in find_nodes(expr, (sp.log, sp.loggamma, sp.Pow)):
            if node.is_Pow and node.exp.is_Integer:
                continue
            factors = sp.Mul.make_args(node.args[0])
            data_factor = sp.Mul(*(f for f in factors if has_any_symbol(f, variables) or f.is_Number))
            if get_free_symbols(data_factor) <= set(variables):
                yield Fact(to_branch_form(data_factor), NONNEGATIVE if node.is_Pow else POSITIVE)
