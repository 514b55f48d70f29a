import pickle

import pytest
import sympy as sp

from symm import ModelError
from symm._algebra.facts import AssumptionRequired, Fact, Facts, ReferencePoint, SignUndecided
from symm._core.context import enter_context, get_context
from symm._core.evidence import EvidenceKind

x, k, t = sp.symbols("x k t")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [(t - 1, -1), (x**2, 1), (sp.tanh(x) * sp.cosh(x) - sp.sinh(x), 0), (sp.atan(k) + sp.atan(1 / k) - sp.pi / 2, 0)],
    ids=str,
)
def test_decides_the_sign_almost_everywhere(expr, expected, facts):
    assert facts.decide_sign(expr) == expected


def test_records_evidence_for_a_sampled_sign(facts):
    expr = sp.sin(x) - 2
    with enter_context():
        assert facts.decide_sign(expr) == -1
        (evidence,) = get_context().evidence
    assert (evidence.kind, evidence.positive_expr) == (EvidenceKind.SAMPLED, -expr)


@pytest.mark.parametrize(("expr", "expected"), [(t * (k - 2) * sp.exp(x), k - 2), (t * sp.log(k), k - 1)], ids=str)
def test_signals_the_factor_that_changes_sign(expr, expected, facts):
    with pytest.raises(SignUndecided) as signal:
        facts.decide_sign(expr)
    assert signal.value.expr == expected


def test_decides_by_the_reference_point_and_records_the_decision(facts):
    reference_point = ReferencePoint({x: 1, k: 2}, [x])
    assert facts.with_reference_point(reference_point).decide_sign(x - k) == -1
    assert reference_point.positive_expressions == [k - x]


def test_require_positive_returns_a_decided_result(facts):
    assert facts.require_positive(k, "the mean exists")
    assert not facts.require_positive(t - 1, "the mean exists")


@pytest.mark.parametrize("expr", [k - 1, x**2], ids=str)
def test_require_positive_signals_a_missing_assumption(expr, facts):
    with pytest.raises(AssumptionRequired) as signal:
        facts.require_positive(expr, "the mean exists")
    assert signal.value.expr == expr


def test_unhandled_signals_name_the_expression(facts):
    with pytest.raises(ModelError, match="depends on the sign of x"), enter_context():
        facts.decide_sign(x)
    with pytest.raises(ModelError, match="x > 0, so that the mean exists"), enter_context():
        facts.require_positive(x, "the mean exists")


def test_detects_contradictions(facts):
    assert facts.is_consistent
    assert not facts.with_facts(t - 2).is_consistent
    assert not Facts([Fact(3 - sp.pi)]).is_consistent


def test_compares_expressions(facts):
    assert facts.is_equal(sp.log(k * t), sp.log(k) + sp.log(t))
    assert not facts.is_equal(k, k + sp.exp(-1000))


def test_pickles_after_a_proof(facts):
    facts.prove_sign(t - t**2)
    assert pickle.loads(pickle.dumps(facts)).prove_sign(t - t**2) == 1
