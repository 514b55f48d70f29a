"""V = ∂Eψ/∂θᵀ at θ₀: the mean of ∂ψ, and a density term for each jump of ψ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.calculus import compute_derivative
from symm._algebra.elimination import Substitution
from symm._algebra.facts import Facts
from symm._algebra.normal_form import is_undefined
from symm._core.branch import Branch, find_switches, select_branches
from symm._core.matrices import Rows
from symm._core.traversal import find_nodes, has_any_symbol, substitute_symbols
from symm._distributions.model import Chain, StandardVariable, add_support_facts
from symm._identification.global_search import ATOM_AT_KINK_MESSAGE
from symm._integration.engine import ExpectationEngine, branch_on_symbols
from symm._integration.interval import DivergentIntegral
from symm._integration.limits import compute_one_sided_limit
from symm._problem.discontinuities import Jump, find_jumps
from symm._problem.problem import Problem
from symm.errors import IrregularError, ModelError


def compute_mean_jacobian(
    problem: Problem,
    functions: Sequence[Expr],
    theta0: Substitution,
    engine: ExpectationEngine,
    has_jumps: Sequence[bool],
    *,
    is_symmetric: bool,
) -> Rows:
    """Return the Jacobian of the means of `functions` at `theta0`. `has_jumps` has an entry for each function."""
    rows: Rows = []
    for i, function in enumerate(functions):
        jumps = _find_chain_jumps(function, problem, engine.facts) if has_jumps[i] else []
        gradient = _MeanGradient(function, jumps, theta0, engine)
        rows.append(
            [
                rows[j][i] if is_symmetric and j < i else gradient.compute_entry(param)
                for j, param in enumerate(problem.params)
            ]
        )
    return rows


class _ChainJump(NamedTuple):
    """A jump of ψ in a continuous standard variable of `chain`."""

    chain: Chain
    jump: Jump


def _find_chain_jumps(psi: Expr, problem: Problem, facts: Facts) -> list[_ChainJump]:
    domain_facts = facts.with_reference_point(None).with_facts(*problem.parameter_space)
    return [
        _ChainJump(chain, jump)
        for chain in problem.model.chains
        for jump in find_jumps(
            substitute_symbols(psi, chain.observed),
            _list_continuous_symbols(chain),
            problem.params,
            add_support_facts(domain_facts, chain.variables),
            [variable.z for variable in chain.variables],
        )
    ]


@dataclass(frozen=True)
class _MeanGradient:
    """The gradient at `theta0` of the mean of one function `psi`."""

    psi: Expr
    jumps: Sequence[_ChainJump]
    theta0: Substitution
    engine: ExpectationEngine

    def compute_entry(self, param: sp.Symbol) -> Expr:
        """Return the derivative by `param`, or raise `IrregularError` if it is infinite or does not exist."""
        engine = self.engine
        try:
            if any(jump.height.has(sp.oo) for _, jump in self.jumps):
                return engine.sum_parts([self._integrate_moving_pole(chain, param) for chain in engine.model.chains])
            derivative = substitute_symbols(compute_derivative(self.psi, param), self.theta0)
            return engine.compute_mean(derivative) + self._compute_jump_term(param)
        except DivergentIntegral:
            raise _create_infinite_jacobian_error(f"∂ψ/∂{param} has no expectation at θ₀") from None

    def _integrate_moving_pole(self, chain: Chain, param: sp.Symbol) -> Expr:
        """Return the term of `chain` if ψ has a pole that moves with `param`, as for the loss |x − θ|^(3/4).

        The variable of integration is shifted with the pole, so that the derivative falls on the density.
        """
        poles = {
            (jump.variable, compute_derivative(jump.point, param))
            for jump_chain, jump in self.jumps
            if jump_chain is chain
        }
        psi = substitute_symbols(self.psi, chain.observed)
        integrand = compute_derivative(psi, param)
        for z, velocity in poles:
            variable = _get_variable(chain, z)
            if len(poles) > 1 or not self._can_shift(variable, velocity, chain, param):
                raise ModelError("Where ψ has a pole, V is derived only under a continuous density on the whole line.")
            density_term = psi * compute_derivative(variable.density, z) / variable.density
            integrand += velocity * (compute_derivative(psi, z) + density_term)
        return self.engine.integrate_chain(chain, substitute_symbols(integrand, self.theta0))

    def _can_shift(self, variable: StandardVariable, velocity: Expr, chain: Chain, param: sp.Symbol) -> bool:
        """Return whether a shift of `variable` at `velocity` changes only its own density, and continuously."""
        z = variable.z
        inner_symbols = [inner.z for inner in chain.variables[chain.variables.index(variable) :]]
        return not (
            variable.unspecified_law
            or (variable.lower, variable.upper) != (-sp.oo, sp.oo)
            or has_any_symbol(velocity, inner_symbols)
            or has_any_symbol(chain.weight, [z])
            or any(other.depends_on(z) for other in chain.variables if other is not variable)
            or find_jumps(substitute_symbols(variable.density, {z: z - param}), [z], [param], self.engine.facts)
        )

    def _compute_jump_term(self, param: sp.Symbol) -> Expr:
        """Return the rate at which Eψ changes as the jumps move with `param` through the probability mass."""
        terms = [self._compute_one_sided_terms(chain, jump, param) for chain, jump in self.jumps]
        left = self.engine.sum_parts([left_term for left_term, _ in terms])
        right = self.engine.sum_parts([right_term for _, right_term in terms])
        if left != right and not self.engine.facts.is_identically_zero(left - right):
            raise IrregularError(
                "singular-curvature",
                "V does not exist: the density jumps where ψ does, so Eψ has two one-sided derivatives at θ₀. "
                "The rate is √n, but the limit joins two halves of different normal laws.",
            )
        return right

    def _compute_one_sided_terms(self, chain: Chain, jump: Jump, param: sp.Symbol) -> tuple[Expr, Expr]:
        """Return the term of `jump` with the density to its left, and with the density to its right."""
        rate = substitute_symbols(-jump.height * compute_derivative(jump.point, param), self.theta0)
        if rate == 0:
            return S.Zero, S.Zero
        facts, z = self.engine.facts, jump.variable
        point = facts.normalizer.to_normal_form(substitute_symbols(jump.point, self.theta0))
        other_variables = tuple(other.substitute_symbols({z: point}) for other in chain.variables if other.z != z)
        compute_density_limit = partial(compute_one_sided_limit, _extend_density(_get_variable(chain, z)), z, point)
        surface_facts = add_support_facts(facts, other_variables)
        left, right = (
            branch_on_symbols(partial(compute_density_limit, side), surface_facts, [v.z for v in other_variables])
            for side in (-1, 1)
        )
        surface = Chain(substitute_symbols(chain.weight, {z: point}), other_variables, {})
        terms = {S.Zero: S.Zero}
        for density in {left, right} - {S.Zero}:
            if is_undefined(density):
                raise _create_infinite_jacobian_error("the density is infinite at a jump of ψ")
            if is_undefined(rate):
                raise _create_infinite_jacobian_error("ψ has a jump of infinite height at θ₀")
            terms[density] = self.engine.integrate_chain(surface, rate * density)
        return terms[left], terms[right]


def _extend_density(variable: StandardVariable) -> Expr:
    """Return the density of `variable` on the whole line, with the value 0 outside its support."""
    density = variable.density
    if not variable.unspecified_law:
        density = Branch(variable.z - variable.lower, Branch(variable.upper - variable.z, density, 0), 0)
    return select_branches(density, lambda switch: 1 if switch.has(sp.oo) else None)


def _get_variable(chain: Chain, z: sp.Symbol) -> StandardVariable:
    return next(variable for variable in chain.variables if variable.z == z)


def _list_continuous_symbols(chain: Chain) -> list[sp.Symbol]:
    return [variable.z for variable in chain.variables if not variable.is_discrete]


def _create_infinite_jacobian_error(cause: str) -> IrregularError:
    return IrregularError(
        "singular-curvature",
        f"V is infinite: {cause}. The estimator converges faster than 1/√n, and its limit is not normal.",
    )


def check_atoms(problem: Problem, theta0: Substitution, engine: ExpectationEngine) -> None:
    """Raise `IrregularError` if, with positive probability, ψ or its derivative jumps exactly at `theta0`."""
    if not problem.model.has_atoms:
        return
    for psi in problem.psi:
        for switch in find_switches(psi, problem.params):
            if not engine.facts.is_identically_zero(_compute_kink_probability(psi, switch, theta0, engine)):
                assignments = ", ".join(f"{param} = {value}" for param, value in theta0.items())
                raise IrregularError("atom-at-kink", ATOM_AT_KINK_MESSAGE.format(assignments))


def _compute_kink_probability(psi: Expr, switch: Expr, theta0: Substitution, engine: ExpectationEngine) -> Expr:
    """Return the probability at `theta0` that `switch` is zero and the two branches of `psi` do not join smoothly."""
    above, below = (select_branches(psi, {switch: sign, -switch: -sign}.get) for sign in (1, -1))
    jumps = [above - below, *(compute_derivative(above - below, param) for param in theta0)]
    squared_jump = sp.Add(*(substitute_symbols(jump, theta0) ** 2 for jump in jumps))
    switch_at_theta0 = substitute_symbols(switch, theta0)
    terms = []
    for chain in engine.model.chains:
        distance = substitute_symbols(switch_at_theta0, chain.observed)
        if find_nodes(distance, Branch) or not has_any_symbol(distance, _list_continuous_symbols(chain)):
            is_kink = Branch(substitute_symbols(squared_jump, chain.observed), 1, 0)
            terms.append(engine.integrate_chain(chain, Branch(distance, 0, Branch(-distance, 0, is_kink))))
    return engine.sum_parts(terms)
