import itertools

import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm._asymptotics.vc_classes import Positive, bound_vc_dimension, is_vc_class, to_sign_formula

x, y, a, b, c = sp.symbols("x y a b c")
PARAMS = (a, b, c)


def compute_bound(condition):
    return bound_vc_dimension(to_sign_formula(condition, PARAMS), PARAMS, (x, y), Facts())


@pytest.mark.parametrize(
    ("condition", "dimension"),
    [(x < a, 1), ((a < x) & (x < b), 2), (a * x + b * y + c >= 0, 3), (sp.exp(a * x) + b > y, None)],
    ids=["half-lines", "intervals", "half-planes", "finite"],
)
def test_bounds_vc_dimension(condition, dimension):
    assert compute_bound(condition).dimension == dimension


def test_combines_comparisons_by_sauers_lemma():
    # Each of two comparisons has at most n + 1 patterns, and (n + 1)² < 2ⁿ first holds at n = 6.
    assert compute_bound(sp.Eq(x, a)).dimension == 5


def test_rejects_sine_of_parameter_times_variable():
    assert compute_bound(sp.sin(a * x) > 0) is None
    assert is_vc_class([a * sp.sin(x)], PARAMS, (x,))


@pytest.mark.parametrize("relation", [sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq, sp.Ne])
def test_preserves_truth_value_in_sign_formula(relation):
    condition = relation(sp.Max(x, a), 1)
    formula = to_sign_formula(condition, PARAMS)
    for values in itertools.product(range(3), repeat=2):
        point = dict(zip((x, a), values, strict=True))
        truth_values = {atom: atom.args[0].subs(point) > 0 for atom in formula.atoms(Positive)}
        assert formula.xreplace(truth_values) == condition.subs(point)
