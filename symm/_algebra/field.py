"""Exact arithmetic on expressions, as fractions of polynomials in their atoms.

Fractions stay factored, so a sum needs no greatest common divisor: only trial division by its denominators.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._algebra.factoring import (
    ONE,
    Factors,
    Monomial,
    Polynomial,
    Product,
    divide_exactly,
    factor_polynomial,
    get_ring,
    to_primitive_product,
)
from symm._core.traversal import is_arithmetic_operation
from symm.errors import SymmError

# (base, unit) identifies the generator of the powers base**(c*unit) with rational c. With unit 0, it is `base` itself.
type GeneratorKey = tuple[Expr, Expr]

MAX_TERM_COUNT = 20_000
MAX_UNCOLLECTED_TERM_COUNT = 50 * MAX_TERM_COUNT  # of a product, before like terms are combined
MAX_COEFFICIENT_BITS = 10**6
MAX_TRIAL_DIVISOR = 1000  # for the factorisation of a rational number


class ExpressionTooLargeError(SymmError):
    """Raised when exact arithmetic exceeds a size limit."""


def to_rational(number: Fraction | int) -> Expr:
    return sp.Rational(number.numerator, number.denominator)


@lru_cache(maxsize=65536)
def compute_sort_key(expr: Expr) -> tuple[Any, ...]:
    """Return the key of `expr` in an inexpensive total order: symbols, then other leaves, then compound nodes."""
    if not expr.args:
        name = getattr(expr, "name", None) or str(expr)
        return (0 if expr.is_Symbol else 1, name, getattr(expr, "dummy_index", 0))
    return (2, type(expr).__name__, tuple(map(compute_sort_key, expr.args)))


def _is_radical(base: Expr, unit: Expr) -> bool:
    """Return whether the generator with this key is a root of `base`."""
    return unit is S.One and base is not S.Exp1


@lru_cache(maxsize=16384)
def _decompose_atom(atom: Expr) -> tuple[tuple[GeneratorKey, Fraction], ...]:
    """Return pairs ((base, unit), c) such that `atom` is the product of the powers base**(c*unit)."""
    base, exponent = (atom.base, atom.exp) if atom.is_Pow or isinstance(atom, sp.exp) else (atom, S.One)
    multiplicities = {base: 1}
    if base.is_Rational and base > 0:
        multiplicities = {sp.Integer(p): int(n) for p, n in sp.factorrat(base, limit=MAX_TRIAL_DIVISOR).items()}
    terms = [term.as_coeff_Mul(rational=True) for term in sp.Add.make_args(exponent)]
    return tuple(((factor, unit), n * Fraction(c.p, c.q)) for factor, n in multiplicities.items() for c, unit in terms)


def _iter_powers(exprs: Iterable[Expr], visited: set[Expr]) -> Iterator[tuple[GeneratorKey, Fraction]]:
    """Yield the decomposition of each atom in `exprs`, and of each atom in the base of a radical."""
    for expr in exprs:
        if expr in visited:
            continue
        visited.add(expr)
        if expr.is_Rational or is_arithmetic_operation(expr):
            yield from _iter_powers(expr.args, visited)
            continue
        for (base, unit), exponent in _decompose_atom(expr):
            yield (base, unit), exponent
            if base != expr and _is_radical(base, unit):
                yield from _iter_powers([base], visited)


def _find_generator_exponents(exprs: Iterable[Expr]) -> dict[GeneratorKey, Fraction]:
    """Return for each key the largest exponent of which all its exponents in `exprs` are integer multiples."""
    divisors: dict[GeneratorKey, Fraction] = {}
    for (base, unit), exponent in _iter_powers(exprs, set()):
        is_radical = _is_radical(base, unit)
        if is_radical:  # integer powers belong to the base, and only the root is a further generator
            exponent %= 1
            if not (base.is_Rational or is_arithmetic_operation(base)):
                divisors[base, S.Zero] = ONE
        if exponent:
            previous = divisors.get((base, unit), 1 if is_radical else 0)
            divisors[base, unit] = Fraction(
                math.gcd(previous.numerator, exponent.numerator), math.lcm(previous.denominator, exponent.denominator)
            )
    return divisors


class Field:
    """The rational functions in the atoms of `exprs`, which `Normalizer.normalize_atoms` must have normalised."""

    def __init__(self, exprs: Iterable[Expr]) -> None:
        exponents = _find_generator_exponents(exprs)
        keys = sorted(
            exponents, key=lambda key: (key[1] is not S.Zero, compute_sort_key(key[0]), compute_sort_key(key[1]))
        )
        self._indices = {key: index for index, key in enumerate(keys)}
        # The generator of exponentials is the decaying one, as in conventional notation.
        self._exponents = [-exponents[key] if key[0] is S.Exp1 else exponents[key] for key in keys]
        self.generators = [
            base if unit is S.Zero else base ** (unit * to_rational(exponent))
            for (base, unit), exponent in zip(keys, self._exponents, strict=True)
        ]
        self.sum_bases = [base for base, _ in keys if base.is_Add]  # the sums that have a non-integer power
        self.ring = get_ring(max(len(keys), 1))
        self.one = Product(ONE, self.ring.zero_monom, {})
        self.zero = Product(Fraction(0), self.ring.zero_monom, {})
        self._products: dict[Expr, Product] = {}
        # For the index of each radical generator g, the pair (degree, base) with g**degree = base.
        self._radicals = {
            index: (exponents[key].denominator, key[0]) for key, index in self._indices.items() if _is_radical(*key)
        }

    def to_product(self, expr: Expr) -> Product:
        """Return `expr` as an element of this field. Raise `KeyError` if one of its atoms has no generator."""
        if expr not in self._products:
            self._products[expr] = self._convert_expression(expr)
        return self._products[expr]

    def _convert_expression(self, expr: Expr) -> Product:
        if expr.is_Rational:
            return Product(Fraction(expr.p, expr.q), self.one.monomial, {})
        if expr.is_Add:
            return self.add_products([self.to_product(arg) for arg in expr.args])
        if expr.is_Mul:
            return self.multiply_products([self.to_product(arg) for arg in expr.args])
        if expr.is_Pow and expr.exp.is_Integer:
            return self.raise_product(self.to_product(expr.base), expr.exp.p)
        if (expr, S.Zero) in self._indices:
            return self._build_generator_power((expr, S.Zero), ONE)
        powers = []
        for (base, unit), exponent in _decompose_atom(expr):
            if _is_radical(base, unit):
                if base == expr:
                    raise KeyError(expr)
                powers.append(self.raise_product(self.to_product(base), math.floor(exponent)))
                exponent %= 1
            if exponent:
                powers.append(self._build_generator_power((base, unit), exponent))
        return self.multiply_products(powers)

    def _build_generator_power(self, key: GeneratorKey, exponent: Fraction) -> Product:
        index = self._indices[key]
        monomial = [0] * self.ring.ngens
        monomial[index] = int(exponent / self._exponents[index])
        return Product(ONE, tuple(monomial), {})

    def _from_factors(self, factors: Factors) -> Product:
        return Product(ONE, self.one.monomial, factors)

    def multiply_products(self, operands: Sequence[Product]) -> Product:
        """Return the product of `operands`, with the exponent of each radical reduced below its degree."""
        coefficient = ONE
        monomial = list(self.one.monomial)
        factors: Factors = {}
        for operand in operands:
            for factor, n in operand.factors.items():
                factors[factor] = factors.get(factor, 0) + n
            monomial = list(map(operator.add, monomial, operand.monomial, strict=False))
            if operand.coefficient != 1:  # `Fraction` multiplication is slow
                coefficient = operand.coefficient if coefficient == 1 else coefficient * operand.coefficient
        if not coefficient:
            return self.zero
        base_powers = []
        for index, (degree, base) in self._radicals.items():
            if not 0 <= monomial[index] < degree:
                n, monomial[index] = divmod(monomial[index], degree)
                base_powers.append(self.raise_product(self.to_product(base), n))
        result = Product(coefficient, tuple(monomial), {factor: n for factor, n in factors.items() if n})
        return self.multiply_products([result, *base_powers]) if base_powers else result

    def raise_product(self, base: Product, exponent: int) -> Product:
        """Return `base` to the power `exponent`."""
        if exponent == 0:
            return self.one
        if exponent < 0:
            base = self.factor_product(base)  # so that trial division finds every common factor
        bit_count = max(base.coefficient.numerator.bit_length(), base.coefficient.denominator.bit_length())
        if abs(exponent) * bit_count > MAX_COEFFICIENT_BITS:
            raise ExpressionTooLargeError(
                f"A number in the formula has too many digits: the limit is {MAX_COEFFICIENT_BITS} bits."
            )
        monomial = tuple(n * exponent for n in base.monomial)
        factors = {factor: n * exponent for factor, n in base.factors.items()}
        return self.multiply_products([Product(base.coefficient**exponent, monomial, factors)])

    def add_products(self, terms: Sequence[Product]) -> Product:
        """Return the sum of `terms`. Their common factors are not expanded."""
        terms = [term for term in terms if term.coefficient]
        if len(terms) < 2:
            return terms[0] if terms else self.zero
        common_factors = {
            factor: min(other.factors.get(factor, 0) for other in terms) for term in terms for factor in term.factors
        }
        common_monomial = tuple(map(min, zip(*(term.monomial for term in terms), strict=True)))
        denominator = math.lcm(*(term.coefficient.denominator for term in terms))
        coefficients: dict[Monomial, int] = {}
        for term in terms:
            cofactor = Product(
                term.coefficient * denominator,
                tuple(map(operator.sub, term.monomial, common_monomial, strict=True)),
                {factor: term.factors.get(factor, 0) - n for factor, n in common_factors.items()},
            )
            for monomial, coefficient in self.expand_product(cofactor).items():
                coefficients[monomial] = coefficients.get(monomial, 0) + coefficient
        cofactor_sum = self._from_polynomial(self.ring.dtype({m: c for m, c in coefficients.items() if c}))
        common_part = Product(Fraction(1, denominator), common_monomial, {f: n for f, n in common_factors.items() if n})
        return self.cancel_factors(self.multiply_products([common_part, cofactor_sum]))

    def expand_product(self, product: Product) -> Polynomial:
        """Return `product`, which must have an integer coefficient and no negative exponent, as one polynomial."""
        result = self.ring.dtype({product.monomial: self.ring.domain(int(product.coefficient))})
        for factor, n in product.factors.items():
            if n:
                _check_term_count(len(result) * math.comb(len(factor) + n - 1, n), MAX_UNCOLLECTED_TERM_COUNT)
                result *= factor**n if n > 1 else factor
        _check_term_count(len(result), MAX_TERM_COUNT)
        return result

    def _from_polynomial(self, polynomial: Polynomial) -> Product:
        if not polynomial:
            return self.zero
        for index, (degree, _) in self._radicals.items():
            if any(monomial[index] >= degree for monomial in polynomial):
                reduced_terms = [self.multiply_products([term]) for term in list_terms(polynomial)]
                return self.add_products(reduced_terms)
        return to_primitive_product(polynomial)

    def cancel_factors(self, product: Product) -> Product:
        """Return `product` after trial division of each factor of its numerator by each of its denominator."""
        for divisor in [factor for factor, n in product.factors.items() if n < 0]:
            for dividend, n in product.factors.items():
                if n > 0 and (quotient := divide_exactly(dividend, divisor)) is not None:
                    quotient_power = self.raise_product(to_primitive_product(quotient), n)
                    inverse_power = self._from_factors({dividend: -n, divisor: n})
                    return self.cancel_factors(self.multiply_products([product, inverse_power, quotient_power]))
        return product

    def factor_product(self, product: Product) -> Product:
        """Return `product` with its numerator factored by `factor_polynomial`. Denominators are always factored."""
        operands = [Product(product.coefficient, product.monomial, {})]
        for polynomial, n in product.factors.items():
            if n > 0:
                operands.append(self.raise_product(self._from_factors(factor_polynomial(polynomial)), n))
            else:
                operands.append(self._from_factors({polynomial: n}))
        return self.cancel_factors(self.multiply_products(operands))

    def build_term(self, coefficient: Fraction | int, monomial: Monomial) -> Expr:
        """Return `coefficient` times `monomial` as an expression."""
        powers = (generator**n for generator, n in zip(self.generators, monomial, strict=False) if n)
        return sp.Mul(to_rational(coefficient), *powers)

    def build_sum(self, polynomial: Polynomial) -> Expr:
        """Return `polynomial` as a sum of terms in the generators."""
        return sp.Add(*(self.build_term(int(coefficient), monomial) for monomial, coefficient in polynomial.items()))

    def to_expression(self, product: Product) -> Expr:
        """Return `product` as a factored expression."""
        powers = (self.build_sum(factor) ** n for factor, n in product.factors.items())
        return sp.Mul(self.build_term(product.coefficient, product.monomial), *powers)

    def to_expanded_expression(self, product: Product) -> Expr:
        """Return `product` as a sum of terms, each divided by the denominator."""
        numerator = self.expand_product(self._from_factors({f: n for f, n in product.factors.items() if n > 0}))
        reciprocal = sp.Mul(*(self.build_sum(factor) ** n for factor, n in product.factors.items() if n < 0))
        terms = (
            self.build_term(product.coefficient * int(coefficient), self.ring.monomial_mul(monomial, product.monomial))
            for monomial, coefficient in numerator.items()
        )
        return sp.Add(*(term * reciprocal for term in terms))


def list_terms(polynomial: Polynomial) -> list[Product]:
    return [Product(Fraction(int(coefficient)), monomial, {}) for monomial, coefficient in polynomial.items()]


def _check_term_count(term_count: int, max_term_count: int) -> None:
    if term_count > max_term_count:
        raise ExpressionTooLargeError(f"The formula has too many terms: its expansion exceeds {max_term_count}.")
