"""Expectations under a model, one variable at a time."""

from collections.abc import Callable, Sequence
from enum import IntEnum, auto

import sympy as sp
from sympy import Expr, S

from symm._algebra.case_analysis import split_cases
from symm._algebra.facts import AssumptionRequired, Facts
from symm._algebra.kink_splitting import Piece, compare_points
from symm._algebra.polynomials import match_linear
from symm._core.branch import find_switches, select_branches
from symm._core.traversal import get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.model import Chain, Model, StandardVariable, add_support_facts
from symm._integration.domain import INFINITIES
from symm._integration.interval import DivergentIntegral, IntegrationMethod, IntervalIntegrator
from symm._integration.quadrature import Quadrature, Series
from symm._integration.rotation import has_dependent_variable, rotate_normal_variables
from symm._integration.summation import is_short_range, sum_explicitly


def branch_on_symbols(compute: Callable[[Facts], Expr], facts: Facts, symbols: Sequence[sp.Symbol]) -> Expr:
    """Return the result of `compute`, with a `Branch` for each undecided sign that depends on `symbols`."""
    return split_cases(compute, facts, symbols).to_branch() if symbols else compute(facts)


def integrate_definite(
    integrand: Expr, z: sp.Symbol, lower: Expr, upper: Expr, facts: Facts, branch_symbols: Sequence[sp.Symbol] = ()
) -> Expr:
    """Return ∫ `integrand` d`z` from `lower` to `upper`, by the same rules and checks as an expectation.

    An undecided sign that depends on `branch_symbols` becomes a `Branch`.
    """

    def integrate_case(case_facts: Facts) -> Expr:
        orientation = compare_points(upper, lower, case_facts)
        if not orientation:
            return S.Zero
        a, b = (lower, upper) if orientation > 0 else (upper, lower)
        center = Piece(a, b, integrand).interior_point
        variable = StandardVariable(z, S.One, a, b, center, spread=S.One, may_be_symmetric=False, is_discrete=False)
        return orientation * IntervalIntegrator(variable, case_facts).compute_mean(integrand)

    return branch_on_symbols(integrate_case, facts, branch_symbols)


class ExpectationEngine:
    """Computes expectations under `model`, and records the methods that it uses in `methods`.

    An undecided sign becomes a `Branch` if it depends on `branch_symbols`, and otherwise raises `SignUndecided`.
    Unless `use_rules`, the integral over each piece stays unevaluated.
    """

    def __init__(
        self, model: Model, facts: Facts, branch_symbols: Sequence[sp.Symbol] = (), use_rules: bool = True
    ) -> None:
        self.model = model
        self.facts = facts
        self.branch_symbols = tuple(branch_symbols)
        self.use_rules = use_rules
        self.methods: set[IntegrationMethod] = set()

    def compute_mean(self, expr: Expr, needs_value: bool = True) -> Expr:
        """Return the expectation of `expr`, a function of the observed variables, or raise `DivergentIntegral`.

        Unless `needs_value`, only check that it exists; the value is then arbitrary.
        """
        chains = self.model.chains
        return self.sum_parts(
            [self.integrate_chain(c, substitute_symbols(expr, c.observed), needs_value) for c in chains]
        )

    def compute_mass(self, density: Expr) -> Expr:
        """Return the mean of the integral of `density` over the last variable, whose density in the model must be 1."""
        parts = []
        for chain in self.model.chains:
            *outer_variables, variable = chain.variables
            mass = self._integrate_variable(substitute_symbols(density, chain.observed), variable, outer_variables)
            parts.append(self.integrate_chain(chain._replace(variables=tuple(outer_variables)), mass))
        return self.sum_parts(parts)

    def sum_parts(self, parts: Sequence[Expr]) -> Expr:
        """Return the sum of `parts`, with all branches resolved except undecided ones in `branch_symbols`."""

        def decide_switch(switch: Expr) -> int | None:
            if has_any_symbol(switch, self.branch_symbols):
                return self.facts.prove_sign(switch)
            return self.facts.decide_sign(switch)

        return select_branches(self.model.simplify_expression(sp.Add(*parts), self.facts), decide_switch)

    def integrate_chain(self, chain: Chain, expr: Expr, needs_value: bool = True) -> Expr:
        """Return the contribution of `chain` to the expectation of `expr`, a function of its standard variables."""
        expr *= chain.weight
        variables = list(chain.variables)
        while variables:
            if len(variables) > 1:
                expr = rotate_normal_variables(expr, variables, self.facts)
            variable = _select_inner_variable(expr, variables)
            variables.remove(variable)
            if variable.z in get_free_symbols(expr):
                # The existence of an outer integral depends on the value of the inner one.
                expr = self._integrate_variable(expr, variable, variables, needs_value or bool(variables))
        return expr

    def build_integral(self, expr: Expr) -> Expr:
        """Return the expectation of `expr` as unevaluated integrals, without a check that it exists."""
        parts = []
        for chain in self.model.chains:
            part = substitute_symbols(expr, chain.observed) * chain.weight
            for variable in reversed(chain.variables):
                if variable.z in get_free_symbols(part):
                    part = _build_unevaluated_mean(part, variable)
            parts.append(part)
        return sp.Add(*parts)

    def _integrate_variable(
        self, expr: Expr, variable: StandardVariable, outer_variables: list[StandardVariable], needs_value: bool = True
    ) -> Expr:
        """Return the expectation of `expr` over `variable`, conditional on `outer_variables`."""
        operands = sp.Tuple(expr, variable.density, variable.lower, variable.upper)
        outer_variables = _find_relevant_variables(operands, outer_variables)
        outer_symbols = [outer.z for outer in outer_variables]

        def integrate_case(case_facts: Facts) -> Expr:
            integrator = IntervalIntegrator(variable, case_facts, outer_symbols, self.methods, self.use_rules)
            return integrator.compute_mean(expr, needs_value)

        facts = add_support_facts(self.facts, outer_variables)
        while True:
            try:
                return branch_on_symbols(integrate_case, facts, [*outer_symbols, *self.branch_symbols])
            except AssumptionRequired as signal:
                if not has_any_symbol(signal.expr, outer_symbols) or signal.expr in (f.expr for f in facts.facts):
                    raise
                self._require_on_support(signal, outer_variables)
                facts = facts.with_facts(signal.expr)

    def _require_on_support(self, signal: AssumptionRequired, variables: list[StandardVariable]) -> None:
        """Raise `DivergentIntegral` unless the condition of `signal` holds at each vertex of the variables' support."""
        vertex_values = [signal.expr]
        for variable in reversed(variables):
            if has_any_symbol(vertex_values[0], [variable.z]):
                is_linear = all(match_linear(value, variable.z) for value in vertex_values)
                if not is_linear or sp.Tuple(variable.lower, variable.upper).has(*INFINITIES):
                    raise DivergentIntegral(S.Infinity)
                vertex_values = evaluate_at_limits(vertex_values, variable)
        if not all(self.facts.require_positive(value, signal.reason) for value in vertex_values):
            raise DivergentIntegral(S.Infinity)


def evaluate_at_limits(exprs: Sequence[Expr], variable: StandardVariable) -> list[Expr]:
    """Return each of `exprs` at the lower and at the upper limit of `variable`."""
    limits = (variable.lower, variable.upper)
    return [substitute_symbols(expr, {variable.z: limit}) for expr in exprs for limit in limits]


def _has_short_support(variable: StandardVariable) -> bool:
    return variable.is_discrete and is_short_range(variable.lower, variable.upper)


def _build_unevaluated_mean(expr: Expr, variable: StandardVariable) -> Expr:
    if _has_short_support(variable):
        return sum_explicitly(expr * variable.density, variable.z, variable.lower, variable.upper)
    node_class = Series if variable.is_discrete else Quadrature
    return node_class(expr * variable.density, (variable.z, variable.lower, variable.upper))


def _find_relevant_variables(expr: sp.Basic, variables: list[StandardVariable]) -> list[StandardVariable]:
    """Return the `variables` that occur in `expr`, and those on which their laws depend, in the original order."""
    relevant_variables: list[StandardVariable] = []
    for variable in reversed(variables):
        if variable.z in get_free_symbols(expr) or any(later.depends_on(variable.z) for later in relevant_variables):
            relevant_variables.insert(0, variable)
    return relevant_variables


class _Cost(IntEnum):
    """The cost of integrating over a variable, in increasing order."""

    TRIVIAL = auto()  # the variable is absent, or has a short support
    LINEAR_SWITCHES = auto()  # the variable is continuous, and each switch is linear in it with a constant slope
    GENERAL = auto()


def _select_inner_variable(expr: Expr, variables: list[StandardVariable]) -> StandardVariable:
    """Return the cheapest of the `variables` on which no other law depends. The last one wins a tie."""
    symbols = [variable.z for variable in variables]

    def estimate_cost(variable: StandardVariable) -> _Cost:
        if variable.z not in get_free_symbols(expr) or _has_short_support(variable):
            return _Cost.TRIVIAL
        lines = [match_linear(switch, variable.z) for switch in find_switches(expr, [variable.z])]
        if not variable.is_discrete and all(line and not has_any_symbol(line[1], symbols) for line in lines):
            return _Cost.LINEAR_SWITCHES
        return _Cost.GENERAL

    candidates = (variable for variable in reversed(variables) if not has_dependent_variable(variable, variables))
    return min(candidates, key=estimate_cost)
