"""Division and inexpensive factorisation of multivariate polynomials over the integers."""

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy.polys.rings import PolyRing

type Polynomial = Any  # an element of a SymPy ring over the integers
type Monomial = tuple[int, ...]  # the exponent of each generator
type Factors = dict[Polynomial, int]  # the exponent of each primitive polynomial

ONE = Fraction(1)

MAX_DIVISION_DEGREE = 400
# A polynomial beyond any of these limits is not factored.
MAX_CONTENT_DEGREE = 24
MAX_CONTENT_TERM_COUNT = 300
MAX_DENSE_TERM_COUNT = 20_000
# A polynomial beyond either of these limits is only divided by its contents, since full factorisation is slow.
MAX_FACTORIZATION_GENERATOR_COUNT = 4
MAX_FACTORIZATION_TERM_COUNT = 16
MAX_COINCIDENTAL_GCD = 10_000  # probe values with a larger common divisor suggest a common polynomial factor


class Product(NamedTuple):
    """A rational function in factored form: coefficient × monomial × powers of primitive polynomials."""

    coefficient: Fraction
    monomial: Monomial
    factors: Factors


@cache
def get_ring(generator_count: int) -> PolyRing:
    return PolyRing([f"g{i}" for i in range(generator_count)], sp.ZZ)


def to_primitive_product(polynomial: Polynomial) -> Product:
    """Split a non-zero `polynomial` into its signed integer content, common monomial and primitive part."""
    ring = polynomial.ring
    monomial = tuple(map(min, zip(*polynomial, strict=True)))
    content = math.gcd(*map(int, polynomial.values())) * (1 if polynomial[max(polynomial)] > 0 else -1)
    primitive_part = ring.dtype({ring.monomial_ldiv(m, monomial): c // content for m, c in polynomial.items()})
    return Product(Fraction(content), monomial, {primitive_part: 1} if len(primitive_part) > 1 else {})


def collect_coefficients(polynomial: Polynomial, generator_indices: Iterable[int]) -> dict[Monomial, Polynomial]:
    """Return the coefficient in `polynomial` of each monomial in the generators with `generator_indices`."""
    indices = set(generator_indices)
    groups: dict[Monomial, dict[Monomial, int]] = {}
    for monomial, coefficient in polynomial.items():
        key = tuple(exponent if i in indices else 0 for i, exponent in enumerate(monomial))
        groups.setdefault(key, {})[polynomial.ring.monomial_ldiv(monomial, key)] = coefficient
    return {key: polynomial.ring.dtype(terms) for key, terms in groups.items()}


@lru_cache(maxsize=8192)
def _compute_probe_value(polynomial: Polynomial) -> int:
    """Return `polynomial` at a fixed integer point. The value of a divisor divides that of its multiple."""
    return sum(
        int(coefficient) * math.prod((100_003 + 7919 * i**3 + 104_729 * i) ** n for i, n in enumerate(monomial) if n)
        for monomial, coefficient in polynomial.items()
    )


def _compute_total_degree(polynomial: Polynomial) -> int:
    return max(map(sum, polynomial))


def divide_exactly(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """Return the quotient, or None if there is a remainder or `dividend` exceeds `MAX_DIVISION_DEGREE`."""
    if not _compute_total_degree(divisor) <= _compute_total_degree(dividend) <= MAX_DIVISION_DEGREE:
        return None
    divisor_value = _compute_probe_value(divisor)
    if divisor_value and _compute_probe_value(dividend) % divisor_value:
        return None
    quotient, remainder = dividend.div(divisor)
    return None if remainder else quotient


@lru_cache(maxsize=8192)
def factor_polynomial(polynomial: Polynomial) -> Factors:
    """Return the factors of a primitive `polynomial`. Those of a large one may be reducible."""
    degrees = {i: degree for i, degree in enumerate(polynomial.degrees()) if degree > 0}
    if (
        max(degrees.values()) > MAX_CONTENT_DEGREE
        or len(polynomial) > MAX_CONTENT_TERM_COUNT
        or math.prod(degree + 1 for degree in degrees.values()) > MAX_DENSE_TERM_COUNT
    ):
        return {polynomial: 1}
    indices = sorted(degrees, key=degrees.__getitem__)
    for index in indices:
        if (content := _find_content(polynomial, index)) is not None:
            factors: Counter[Polynomial] = Counter()
            for divisor in (content, polynomial.exquo(content)):
                for primitive_part in to_primitive_product(divisor).factors:
                    factors.update(factor_polynomial(primitive_part))
            return dict(factors)
        if degrees[index] == 1:
            return {polynomial: 1}
    if (
        len(degrees) > MAX_FACTORIZATION_GENERATOR_COUNT
        or len(polynomial) > MAX_FACTORIZATION_TERM_COUNT
        or _has_irreducible_image(polynomial, indices[0], degrees[indices[0]])
    ):
        return {polynomial: 1}
    return {
        primitive_part: multiplicity
        for factor, multiplicity in polynomial.factor_list()[1]
        for primitive_part in to_primitive_product(factor).factors
    }


def _find_content(polynomial: Polynomial, index: int) -> Polynomial | None:
    """Return the greatest common divisor of the coefficients in the generator `index`, if it has several terms."""
    content, *coefficients = sorted(collect_coefficients(polynomial, [index]).values(), key=len)
    for coefficient in coefficients:
        if len(content) == 1:
            return None
        primitive_parts = (to_primitive_product(operand).factors for operand in (content, coefficient))
        if math.gcd(*(math.prod(map(_compute_probe_value, part)) for part in primitive_parts)) <= MAX_COINCIDENTAL_GCD:
            return None
        content = content.gcd(coefficient)
    return content if len(content) > 1 else None


def _has_irreducible_image(polynomial: Polynomial, index: int, degree: int) -> bool:
    """Return whether `polynomial` keeps its `degree` and is irreducible with numbers for all generators but `index`.

    If so, and it has no content in that generator, `polynomial` is itself irreducible.
    """
    coefficients = collect_coefficients(polynomial, [index])
    image = get_ring(1).dtype({(m[index],): _compute_probe_value(c) for m, c in coefficients.items()})
    image.strip_zero()
    if image.degree() != degree:
        return False
    if degree == 2:
        c, b, a = (int(image.get((n,), 0)) for n in range(3))
        discriminant = b * b - 4 * a * c
        return discriminant < 0 or math.isqrt(discriminant) ** 2 != discriminant
    return [multiplicity for _, multiplicity in image.factor_list()[1]] == [1]
