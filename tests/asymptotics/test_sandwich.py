import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from symm._algebra.facts import Facts
from symm._algebra.field import ExpressionTooLargeError
from symm._asymptotics.sandwich import (
    Sandwich,
    SingularMatrixError,
    build_unsimplified_inverse,
    build_unsimplified_variance,
)

integer_matrices = arrays(int, (3, 3), elements=st.integers(-3, 3), fill=st.nothing())


def to_rows(matrix):
    return sp.Matrix(matrix).tolist()


@settings(max_examples=10)
@given(integer_matrices, integer_matrices)
def test_matches_numpy_sandwich(V, factor):
    assume(abs(np.linalg.det(V)) > 0.5)
    J = factor @ factor.T
    inverse = np.linalg.inv(V)
    sandwich = Sandwich(to_rows(V), to_rows(J), Facts())
    assert np.array(sandwich.compute_inverse(), float) == pytest.approx(inverse)
    assert float(sp.Mul(*sandwich.compute_pivots())) == pytest.approx(np.linalg.det(V))
    for variance in (sandwich.compute_variance(), build_unsimplified_variance(to_rows(V), to_rows(J))):
        assert np.array(variance, float) == pytest.approx(inverse @ J @ inverse.T, abs=1e-9)


def test_detects_singular_symbolic_matrix():
    a = sp.Symbol("a")
    with pytest.raises(SingularMatrixError):
        Sandwich(to_rows([[1, a], [a, a**2]]), to_rows(sp.eye(2)), Facts()).compute_pivots()


def test_refuses_adjugate_of_large_matrix():
    with pytest.raises(ExpressionTooLargeError, match="5×5, is too large to invert"):
        build_unsimplified_inverse(to_rows(sp.eye(5)))
