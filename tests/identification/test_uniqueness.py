import pytest

from symm import derive, equations, likelihood, losses
from symm._core.evidence import EvidenceKind
from symm._identification.uniqueness import Uniqueness

NORMAL = "Normal(0, 1)"
TWO_MODES = "Mixture((0.5, Normal(-m, 1)), (0.5, Normal(m, 1)))"
EXPONENTIAL_CURVE = "x ~ Uniform(0, 1); e ~ Normal(0, 1); y = exp(2*x) + e"


@pytest.mark.parametrize(
    ("arguments", "uniqueness", "basis"),
    [
        (("abs(x - theta)", NORMAL), Uniqueness.CONVEX, EvidenceKind.PROVED),
        (("(x - theta)^2", NORMAL), Uniqueness.QUADRATIC, EvidenceKind.PROVED),
        ((likelihood("x ~ Normal(m, s)"),), Uniqueness.LIKELIHOOD, EvidenceKind.PROVED),
        (("3*log(1 + (x - theta)^2)", "Cauchy(m, 1)"), Uniqueness.LIKELIHOOD, EvidenceKind.PROVED),
        ((losses.welsch(1), NORMAL), Uniqueness.UNIMODAL, EvidenceKind.PROVED),
        ((equations("x - 1/theta"), "Normal(2, 1)"), Uniqueness.ONLY_ROOT, EvidenceKind.PROVED),
        (("log(s) + x/s", "Gamma(a, t)", "s"), Uniqueness.ONLY_ROOT, EvidenceKind.PROVED),
        (("(y - exp(theta*x))^2", EXPONENTIAL_CURVE), Uniqueness.POINTWISE, EvidenceKind.ASSUMED),
        ((losses.welsch(1), "Uniform(-1, 1)"), Uniqueness.VERIFIED, EvidenceKind.VERIFIED),
        ((equations("theta^5 + theta - x"), "Normal(1, 1)"), Uniqueness.VERIFIED, EvidenceKind.VERIFIED),
        ((losses.welsch(1), "Uniform(-a, a)"), Uniqueness.SAMPLED, EvidenceKind.SAMPLED),
        ((equations("theta^5 + theta - x"), "Normal(m, 1)"), Uniqueness.SAMPLED, EvidenceKind.SAMPLED),
        ((losses.welsch(1), TWO_MODES), Uniqueness.PARTLY_REFUTED, EvidenceKind.SAMPLED),
        ((losses.welsch(1), "F(symmetric=0)"), Uniqueness.ASSUMED, EvidenceKind.ASSUMED),
    ],
)
def test_records_reason_for_uniqueness(arguments, uniqueness, basis):
    asymptotics = derive(*arguments)._asymptotics
    assert [case.identification.uniqueness for case in asymptotics.cases] == [uniqueness]
    assert asymptotics.evidence[0].kind is basis


def test_searches_for_minimum_where_only_stationary_point_proves_nothing():
    result = derive("log(s) + (x - m)^2/(2*s^2)", "Laplace(1, 2)", "m s")
    assert result._asymptotics.evidence == (Uniqueness.VERIFIED.evidence,)


def test_verifies_sampled_uniqueness_again_at_given_constants():
    result = derive(losses.welsch(1), "Uniform(-a, a)").at(a=1)
    assert result._asymptotics.evidence[0].kind is EvidenceKind.VERIFIED
