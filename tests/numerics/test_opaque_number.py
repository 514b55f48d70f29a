import math
import pickle

import pytest
import sympy as sp

from symm._numerics.mpmath_eval import evaluate_real
from symm._numerics.opaque_number import OpaqueNumber, unwrap_opaque_numbers

x = sp.Symbol("x")
n = OpaqueNumber(sp.Integer(10**6))


def test_evaluates_without_expanding_a_factorial():
    assert evaluate_real(sp.loggamma(n)) == pytest.approx(math.lgamma(10**6), rel=1e-14)


def test_unwraps_only_where_sympy_would_not_expand():
    assert unwrap_opaque_numbers(n * x + sp.gamma(n) + 2**n) == 10**6 * x + sp.gamma(n) + 2**n


def test_prints_and_pickles_as_its_number():
    assert str(x**n) == "x**1000000"
    assert pickle.loads(pickle.dumps(n)) == n
