"""Decomposition of an integrand into terms, each a polynomial times a kernel."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.factoring import Monomial, Product, collect_coefficients
from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError, Field
from symm._core.traversal import get_free_symbols, has_any_symbol
from symm._integration.dense_polynomials import Polynomial, evaluate_polynomial
from symm._numerics.special_functions import phi

MAX_POLYNOMIAL_DEGREE = 400

type Factor = tuple[Expr, int]  # an expression and its exponent


class Term(NamedTuple):
    """The product `polynomial(z) · exp(exponent) · ∏ base^power`, where no power depends on z."""

    polynomial: Polynomial
    exponent: Expr
    powers: dict[Expr, Expr]  # from each base to its power

    @property
    def kernel(self) -> Expr:
        """The term without its polynomial."""
        return sp.Mul(sp.exp(self.exponent), *(base**power for base, power in self.powers.items()))

    def to_expression(self, z: sp.Symbol) -> Expr:
        return evaluate_polynomial(self.polynomial, z) * self.kernel

    def with_polynomial(self, polynomial: Polynomial) -> Term:
        return Term(polynomial, self.exponent, self.powers)

    def multiply_by_power(self, base: Expr, power: Expr | int) -> Term:
        powers = self.powers | {base: self.powers.get(base, S.Zero) + power}
        return self._replace(powers={b: p for b, p in powers.items() if p != 0})

    def remove_base(self, base: Expr) -> Term:
        return self.multiply_by_power(base, -self.powers[base])

    def find_calls(self, function: type | tuple[type, ...]) -> dict[Expr, int]:
        """Return the bases that are calls of `function` and have a positive integer power, with that power."""
        return {
            base: int(n) for base, n in self.powers.items() if isinstance(base, function) and n.is_Integer and n > 0
        }


def split_terms(expr: Expr, z: sp.Symbol, facts: Facts) -> list[Term]:
    """Return terms in `z` whose sum is `expr`, one for each distinct kernel."""
    field, (product,) = facts.normalizer.build_field([expr])
    if not product.coefficient:
        return []
    generators = field.generators
    dependent_indices = [index for index, generator in enumerate(generators) if z in get_free_symbols(generator)]
    coefficients, denominators = _collect_monomials(field, product, dependent_indices)
    z_index = generators.index(z) if z in generators else None
    terms = []
    for monomial, coefficients_by_degree in _group_by_kernel(coefficients, z_index).items():
        min_degree, max_degree = min(0, *coefficients_by_degree), max(coefficients_by_degree)
        if max_degree - min_degree > MAX_POLYNOMIAL_DEGREE:
            raise ExpressionTooLargeError(
                f"A polynomial has degree {max_degree - min_degree}, above the limit of {MAX_POLYNOMIAL_DEGREE}."
            )
        factors = [(generator, n) for generator, n in zip(generators, monomial, strict=False) if n] + denominators
        if min_degree < 0:
            factors.append((z, min_degree))
        constant, kernel = _build_kernel(factors, z)
        polynomial = [constant * coefficients_by_degree.get(n, 0) for n in range(min_degree, max_degree + 1)]
        terms.append(kernel.with_polynomial(polynomial))
    return terms


def separate_variables(
    expr: Expr, symbols: Sequence[sp.Symbol], other_symbols: Sequence[sp.Symbol], facts: Facts
) -> dict[Expr, Expr]:
    """Return `expr` as Σ key·value. The keys have the factors that depend on `symbols` but not on `other_symbols`."""
    field, (product,) = facts.normalizer.build_field([expr])
    key_indices = [
        index
        for index, generator in enumerate(field.generators)
        if has_any_symbol(generator, symbols) and not has_any_symbol(generator, other_symbols)
    ]
    coefficients, denominators = _collect_monomials(field, product, key_indices)
    reciprocals = [base**n for base, n in denominators]
    value_factor = sp.Mul(*(factor for factor in reciprocals if has_any_symbol(factor, other_symbols)))
    key_factor = sp.Mul(*(factor for factor in reciprocals if not has_any_symbol(factor, other_symbols)))
    return {field.build_term(1, monomial) * key_factor: c * value_factor for monomial, c in coefficients.items()}


def _collect_monomials(field: Field, product: Product, indices: list[int]) -> tuple[dict[Monomial, Expr], list[Factor]]:
    """Return the coefficient of each monomial in the generators at `indices`, and the denominators that have them."""
    dependent_factors = {
        factor: n for factor, n in product.factors.items() if any(monomial[i] for monomial in factor for i in indices)
    }
    dependent_monomial = tuple(n if i in indices else 0 for i, n in enumerate(product.monomial))
    constant_factors = {factor: n for factor, n in product.factors.items() if factor not in dependent_factors}
    constant_monomial = field.ring.monomial_ldiv(product.monomial, dependent_monomial)
    constant = field.to_expression(Product(product.coefficient, constant_monomial, constant_factors))

    numerator_factors = {factor: n for factor, n in dependent_factors.items() if n > 0}
    numerator = field.expand_product(Product(Fraction(1), dependent_monomial, numerator_factors))
    coefficients = {
        monomial: constant * field.build_sum(c) for monomial, c in collect_coefficients(numerator, indices).items()
    }
    return coefficients, [(field.build_sum(factor), n) for factor, n in dependent_factors.items() if n < 0]


def _group_by_kernel(coefficients: dict[Monomial, Expr], z_index: int | None) -> dict[Monomial, dict[int, Expr]]:
    """Group `coefficients` by their monomial without the generator at `z_index`, then by the degree in it."""
    groups: dict[Monomial, dict[int, Expr]] = {}
    for monomial, coefficient in coefficients.items():
        kernel_monomial = tuple(0 if index == z_index else n for index, n in enumerate(monomial))
        degree = 0 if z_index is None else monomial[z_index]
        groups.setdefault(kernel_monomial, {})[degree] = coefficient
    return groups


def _build_kernel(factors: list[Factor], z: sp.Symbol) -> tuple[Expr, Term]:
    """Return a constant and a term with an empty polynomial, such that constant·kernel is the product of `factors`."""
    constant = S.One
    term = Term((), S.Zero, {})
    for factor, n in factors:
        base, power = factor.as_base_exp()
        if isinstance(factor, phi):
            constant *= phi(0) ** n
            term = term._replace(exponent=term.exponent - n * factor.args[0] ** 2 / 2)
        elif z in get_free_symbols(power):
            term = term._replace(exponent=term.exponent + n * power * sp.log(base))
        elif -base in term.powers and power.is_Integer:  # an earlier factor is a root of -base, so -base is positive
            constant *= S.NegativeOne ** (n * power)
            term = term.multiply_by_power(-base, n * power)
        else:
            term = term.multiply_by_power(base, n * power)
    return constant, term
