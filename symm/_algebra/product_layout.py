"""Conversion of a field element to an expression, with each polynomial factor nested to minimise operations."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symm._algebra.factoring import (
    Factors,
    Monomial,
    Polynomial,
    Product,
    collect_coefficients,
    factor_polynomial,
    to_primitive_product,
)
from symm._algebra.facts import Facts
from symm._algebra.field import Field, list_terms, to_rational
from symm._core.traversal import count_operations, find_nodes
from symm._numerics.special_functions import Phi

type Basis = tuple[Expr, ...]  # the expression that is written for each generator
type Grouping = list[int]  # the indices of the generators by which terms are collected

# Limits on the search for layouts.
MAX_TERM_COUNT = 400
MAX_GROUPED_GENERATOR_COUNT = 14
MAX_SINGLE_GROUPING_TERM_COUNT = 24  # a longer polynomial is not collected by single generators
MAX_SHORT_TERM_COUNT = 5
SHORT_SINGLE_GROUPING_COUNT = 6  # the number of single generators that are tried for a short polynomial
LONG_SINGLE_GROUPING_COUNT = 2
MAX_OUTER_GROUPING_COUNT = 3
MAX_GROUPED_LAYOUT_COUNT = 400  # once this many layouts are cached, no further grouping is tried
MAX_REFLECTED_LAYOUT_COUNT = 300
MAX_REFLECTED_GENERATOR_COUNT = 6
MAX_BINOMIAL_TERM_PAIR_COUNT = 14


class _Layout(NamedTuple):
    """A polynomial as the sum of `terms` in `basis`, divided by `divisor`."""

    cost: int  # the estimated operation count
    terms: list[Product]
    basis: Basis
    divisor: int = 1


class ExpressionBuilder:
    """Builds short expressions for the elements of `field`, with `basis` written for its generators."""

    def __init__(self, field: Field, basis: Basis, facts: Facts) -> None:
        self._field = field
        self._basis = basis
        self._facts = facts
        self._transcendental_indices = {
            index
            for index, generator in enumerate(field.generators)
            if find_nodes(generator, (sp.Function, sp.Integral, sp.Sum))
        }
        self._layouts: dict[tuple[Polynomial, Basis], _Layout] = {}
        # A sum that is the base of a generator must keep its form as a factor, so that SymPy merges the two powers.
        self._fixed_forms: dict[Polynomial, Expr] = {}
        for base in field.sum_bases:
            if match := _match_primitive_polynomial(field, base):
                polynomial, sign = match
                self._fixed_forms[polynomial] = sign * base

    @cached_property
    def _power_bases(self) -> set[Expr]:
        return {generator.base for generator in self._basis if generator.is_Pow}

    def build_expression(self, product: Product, basis: Basis | None = None, absorb_sign: bool = False) -> Expr:
        """Return `product` as an expression in which each sum is positive, if sampling shows its sign.

        With `absorb_sign`, a leading minus sign moves into the first difference whose sign is unknown.
        """
        basis = basis or self._basis
        coefficient = to_rational(product.coefficient)
        powers = [(generator, n) for generator, n in zip(basis, product.monomial, strict=False) if n]
        difference_indices = []
        has_fixed_form = any(factor in self._fixed_forms for factor in product.factors)
        for factor, n in (product.factors if has_fixed_form else _merge_binomial_factors(product.factors)).items():
            if factor in self._fixed_forms:
                content, base = S.One, self._fixed_forms[factor]
                sign = -1 if -base in self._power_bases else 1
            else:
                content, base = self._build_polynomial(factor, basis)
                sign = self._facts.estimate_sign(base) if base.is_Add else 1
                if not sign:
                    sign = -1 if base.could_extract_minus_sign() else 1
                    if n % 2 and any(term.could_extract_minus_sign() for term in (sign * base).args):
                        difference_indices.append(len(powers))
            coefficient *= (sign * content) ** n
            powers.append((_negate_terms(base) if sign < 0 else base, n))
        if absorb_sign and difference_indices and coefficient < 0:
            base, n = powers[difference_indices[0]]
            powers[difference_indices[0]] = (_negate_terms(base), n)
            coefficient = -coefficient
        return sp.Mul(coefficient, *(base**n for base, n in powers))

    def _build_polynomial(self, polynomial: Polynomial, basis: Basis) -> tuple[Expr, Expr]:
        """Return the rational content and the primitive part of the best layout of `polynomial`."""
        layout = self._choose_layout(polynomial, basis)
        total = sp.Add(*(self.build_expression(term, layout.basis) for term in layout.terms))
        content, primitive_part = total.primitive()
        return content / layout.divisor, primitive_part

    def list_outer_groupings(self, numerator: Polynomial) -> list[Grouping]:
        """Return groupings by which to split `numerator` into fractions. The last one separates all its terms."""
        indices = _list_generator_indices(numerator)
        return [*self._list_groupings(numerator, indices, indices)[:MAX_OUTER_GROUPING_COUNT], indices]

    def _list_inner_groupings(self, polynomial: Polynomial) -> list[Grouping]:
        """Return groupings by which to nest `polynomial`. The single generators are its most frequent ones."""
        indices = _list_generator_indices(polynomial)
        by_frequency = sorted(indices, key=lambda index: -sum(monomial[index] > 0 for monomial in polynomial))
        count = SHORT_SINGLE_GROUPING_COUNT if len(polynomial) <= MAX_SHORT_TERM_COUNT else LONG_SINGLE_GROUPING_COUNT
        return self._list_groupings(polynomial, indices, sorted(by_frequency[:count]))

    def _list_groupings(
        self, polynomial: Polynomial, indices: Sequence[int], single_indices: Sequence[int]
    ) -> list[Grouping]:
        """Return the transcendental `indices`, the algebraic ones, and each of `single_indices` alone."""
        if not 1 < len(indices) <= MAX_GROUPED_GENERATOR_COUNT:
            return []
        transcendental = [index for index in indices if index in self._transcendental_indices]
        algebraic = [index for index in indices if index not in self._transcendental_indices]
        groupings = [transcendental, algebraic] if transcendental and algebraic else []
        if len(polynomial) <= MAX_SINGLE_GROUPING_TERM_COUNT:
            groupings += [[index] for index in single_indices if [index] not in groupings]
        return groupings

    def _estimate_cost(self, product: Product, basis: Basis) -> int:
        """Return the approximate operation count of `product`: its factors, their exponents and the operators."""
        cost = sum(
            count_operations(generator) + (2 if abs(n) > 1 else 1)
            for generator, n in zip(basis, product.monomial, strict=False)
            if n
        )
        for factor, n in _merge_binomial_factors(product.factors).items():
            cost += self._choose_layout(factor, basis).cost + (3 if abs(n) > 1 else 2)
        return max(cost - 1, 0) if abs(product.coefficient) == 1 else cost

    def _create_sum_layout(self, terms: list[Product], basis: Basis) -> _Layout:
        return _Layout(sum(self._estimate_cost(term, basis) for term in terms) + len(terms) - 1, terms, basis)

    def _choose_layout(self, polynomial: Polynomial, basis: Basis) -> _Layout:
        """Return the cheapest layout of `polynomial`: with Φ reflected, expanded, or collected by a grouping."""
        if (polynomial, basis) not in self._layouts:
            layouts = [self._create_sum_layout(list_terms(polynomial), basis)]
            if 2 < len(polynomial) <= MAX_TERM_COUNT and len(self._layouts) < MAX_GROUPED_LAYOUT_COUNT:
                layouts += self._iter_grouped_layouts(polynomial, basis)
            if len(polynomial) <= MAX_TERM_COUNT and len(self._layouts) < MAX_REFLECTED_LAYOUT_COUNT:
                layouts = [*self._iter_reflected_layouts(polynomial, basis), *layouts]
            self._layouts[polynomial, basis] = min(layouts, key=lambda layout: layout.cost)
        return self._layouts[polynomial, basis]

    def _iter_grouped_layouts(self, polynomial: Polynomial, basis: Basis) -> Iterator[_Layout]:
        for grouping in self._list_inner_groupings(polynomial):
            groups = collect_coefficients(polynomial, grouping)
            if 1 < len(groups) < len(polynomial):
                terms = [_to_factored_product(monomial, coefficient) for monomial, coefficient in groups.items()]
                yield self._create_sum_layout(terms, basis)

    def _iter_reflected_layouts(self, polynomial: Polynomial, basis: Basis) -> Iterator[_Layout]:
        """Yield layouts of `polynomial` in Φ(u) and in 2Φ(u) − 1, in place of each generator Φ(−u)."""
        degrees = polynomial.degrees()
        indices = [
            i for i, generator in enumerate(self._field.generators) if isinstance(generator, Phi) and degrees[i] > 0
        ]
        is_reflected = any(basis[i] != self._basis[i] for i in indices)
        if is_reflected or not 0 < len(indices) <= MAX_REFLECTED_GENERATOR_COUNT:
            return
        ring = polynomial.ring
        for scale in (1, 2) if len(polynomial) > 2 else (1,):
            reflected = polynomial
            new_basis = list(basis)
            for i in indices:  # Φ(−u) = (1 − g)/scale for the new generator g
                terms = (
                    coefficient * (1 - ring.gens[i]) ** monomial[i] * scale ** (degrees[i] - monomial[i])
                    for monomial, coefficient in collect_coefficients(reflected, [i]).items()
                )
                reflected = sum(terms, ring.zero)
                new_basis[i] = scale * Phi(-basis[i].args[0]) - (scale - 1)
            product = _to_factored_product(ring.zero_monom, reflected)
            divisor = scale ** sum(degrees[i] for i in indices)
            yield _Layout(self._estimate_cost(product, tuple(new_basis)), [product], tuple(new_basis), divisor)


def _list_generator_indices(polynomial: Polynomial) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def _negate_terms(total: Expr) -> Expr:
    return sp.Add(*(-term for term in sp.Add.make_args(total)))


def _merge_binomial_factors(factors: Factors) -> Factors:
    """Multiply each pair of `factors` whose product has two terms: (k − σ)(k + σ) becomes k² − σ²."""
    for (f, f_exponent), (g, g_exponent) in itertools.combinations(factors.items(), 2):
        if f_exponent == g_exponent and len(f) * len(g) <= MAX_BINOMIAL_TERM_PAIR_COUNT:
            binomial = f * g
            if len(binomial) == 2 and binomial not in factors:
                other_factors = {factor: n for factor, n in factors.items() if factor not in (f, g)}
                return _merge_binomial_factors(other_factors | {binomial: f_exponent})
    return factors


def _match_primitive_polynomial(field: Field, expr: Expr) -> tuple[Polynomial, int] | None:
    """Return (polynomial, sign) if `expr` is a primitive polynomial of `field` up to its sign, else None."""
    try:
        product = field.to_product(expr)
    except KeyError:  # the atoms of a base that has only symbolic exponents are not generators
        return None
    if len(product.factors) == 1 and abs(product.coefficient) == 1 and not any(product.monomial):
        return next(iter(product.factors)), int(product.coefficient)
    return None


def _to_factored_product(monomial: Monomial, polynomial: Polynomial) -> Product:
    """Return `monomial` times `polynomial` in factored form."""
    multiply_monomials = polynomial.ring.monomial_mul
    if len(polynomial) == 1:
        ((term_monomial, coefficient),) = polynomial.items()
        return Product(Fraction(int(coefficient)), multiply_monomials(monomial, term_monomial), {})
    product = to_primitive_product(polynomial)
    factors = {factor: n for part in product.factors for factor, n in factor_polynomial(part).items()}
    return Product(product.coefficient, multiply_monomials(monomial, product.monomial), factors)
