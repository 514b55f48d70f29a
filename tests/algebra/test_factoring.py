import itertools
import math

import pytest

from symm._algebra.factoring import divide_exactly, factor_polynomial, get_ring

x, y, z = get_ring(3).gens
IRREDUCIBLE_POLYNOMIALS = [x + 1, x - y, x * y + 2, y + z, x**2 + y**2, z**2 - 2, x**3 + y + 1]


@pytest.mark.parametrize("factors", list(itertools.combinations_with_replacement(IRREDUCIBLE_POLYNOMIALS, 2)), ids=str)
def test_recovers_the_factors_of_a_small_product(factors):
    assert factor_polynomial(math.prod(factors)) == {factor: factors.count(factor) for factor in factors}


def test_skips_factorization_above_the_degree_limit():
    assert factor_polynomial(x**30 - 1) == {x**30 - 1: 1}


def test_divides_only_without_a_remainder():
    assert divide_exactly(x**2 - y**2, x - y) == x + y
    assert divide_exactly(x**2 + y**2, x - y) is None
