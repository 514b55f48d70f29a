import pickle

import pytest
from support import assert_same_formula

from symm import derive, losses, trimmed_mean
from symm._core.evidence import EvidenceKind
from symm._identification.uniqueness import Uniqueness

# The weight exp(c) − c − 1/2 is at least 1/2, which only sampling shows.
SAMPLED_SIGN_ARGUMENTS = ("(exp(c) - c - 1/2)*(x - theta)^2", "Normal(0, 1)")


def test_joins_cases_into_piecewise_formula():
    variance = derive(losses.huber(1), "Uniform(0, a)").variance
    assert_same_formula(variance, "a^2/12", ["a > 0", "a < 2"])
    assert_same_formula(variance, "a*(3*a - 4)/12", "a > 2")


def test_lists_uniqueness_evidence_once_for_all_cases():
    asymptotics = derive(losses.huber(1), "Uniform(0, a)")._asymptotics
    assert len(asymptotics.cases) > 1
    assert asymptotics.evidence == (Uniqueness.CONVEX.evidence,)


def test_lists_sampled_signs_after_uniqueness_evidence():
    result = derive(*SAMPLED_SIGN_ARGUMENTS)
    for asymptotics in (result._asymptotics, result.transform("exp(theta)")._asymptotics):
        uniqueness, sign = asymptotics.evidence
        assert uniqueness == Uniqueness.QUADRATIC.evidence
        assert sign.kind is EvidenceKind.SAMPLED
        assert_same_formula(sign.positive_expr, "2*exp(c) - 2*c - 1")


@pytest.mark.parametrize(
    ("arguments", "expected_bases"),
    [
        (("abs(x - theta)", "Normal(0, 1)"), [EvidenceKind.PROVED]),
        (SAMPLED_SIGN_ARGUMENTS, [EvidenceKind.PROVED, EvidenceKind.SAMPLED]),
        ((losses.welsch(1), "Uniform(-1, 1)"), [EvidenceKind.VERIFIED]),
        ((losses.welsch(1), "Uniform(-a, a)"), [EvidenceKind.SAMPLED]),
        ((losses.welsch(1), "F(symmetric=0)"), [EvidenceKind.ASSUMED]),
        ((trimmed_mean(0.1), "Uniform(0, 1)"), [EvidenceKind.PROVED]),
        (("abs(y - dot(x, beta))", "x ~ G(dim=d); e ~ F; y = dot(x, b) + e", "beta"), [EvidenceKind.PROVED]),
    ],
)
def test_preserves_evidence_and_conditions_in_pickle(arguments, expected_bases):
    result = derive(*arguments)
    restored = pickle.loads(pickle.dumps(result))  # before `conditions` is cached, so the copy computes its own
    assert [evidence.kind for evidence in restored._asymptotics.evidence] == expected_bases
    assert restored._asymptotics.evidence == result._asymptotics.evidence
    assert restored.conditions == result.conditions
    assert restored.psi == result.psi
    assert pickle.loads(pickle.dumps(result)).conditions == result.conditions
