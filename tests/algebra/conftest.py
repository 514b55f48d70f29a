import random

import pytest
import sympy as sp
from support import to_reference_functions

from symm._algebra.facts import Fact, Facts
from symm._numerics.special_functions import Phi, phi

x, k, t = sp.symbols("x k t")
LEAVES = [x, x - k, k, t, 1 - t, k * t - k, sp.S(2), sp.sqrt(k), sp.log(t), sp.gamma(k + 1), sp.gamma(k)]
UNARY_OPERATIONS = [sp.exp, sp.tanh, sp.atan, Phi, phi, lambda u: u**2, lambda u: sp.log(1 + u**2)]
BINARY_OPERATIONS = [lambda u, v: u + v, lambda u, v: u - v, lambda u, v: u * v, lambda u, v: u / (1 + v**2)]
ADMISSIBLE_COORDINATES = [("-3/2", "1/5", "9/10"), ("1/7", "5/2", "1/20"), ("2", "4/3", "2/5")]


def draw_expression(rng, depth):
    if depth == 0:
        leaf = rng.choice(LEAVES)
        return rng.choice(UNARY_OPERATIONS)(leaf) if rng.random() < 0.3 else leaf
    return rng.choice(BINARY_OPERATIONS)(draw_expression(rng, depth - 1), draw_expression(rng, rng.randrange(depth)))


@pytest.fixture
def facts():
    """Return the assumptions k > 0 and 0 < t < 1."""
    return Facts([Fact(k), Fact(t), Fact(1 - t)])


@pytest.fixture(params=range(24), ids="seed{}".format)
def random_expr(request):
    """Return an expression in x, k and t that is real and finite under `facts`."""
    return draw_expression(random.Random(request.param), depth=2)


@pytest.fixture
def evaluate_with_sympy():
    """Return a function that evaluates an expression at three points that satisfy `facts`."""

    def evaluate_expression(expr):
        points = (dict(zip((x, k, t), map(sp.Rational, row), strict=True)) for row in ADMISSIBLE_COORDINATES)
        reference = to_reference_functions(expr)
        return [float(reference.evalf(20, subs=point)) for point in points]

    return evaluate_expression
