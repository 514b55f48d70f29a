import pickle

import pytest

import symm


@pytest.mark.parametrize(
    ("statuses", "expected_status"),
    [
        (("correct", "correct"), "correct"),
        (("correct", "undecided"), "undecided"),
        (("undecided", "incorrect"), "incorrect"),
    ],
)
def test_combined_verdict_has_worst_status(statuses, expected_status):
    parts = {"V": symm.Verdict(statuses[0]), "J": symm.Verdict(statuses[1])}
    assert symm.Verdict.combine_parts(parts).status == expected_status


def test_combined_verdict_reports_each_quantity():
    verdict = symm.derive("(x - theta)^2", "Normal(mu, sigma)").check(theta0="-mu", variance="sigma^2")
    assert verdict.hint == "The sign is wrong."
    assert "theta0: incorrect." in str(verdict)
    assert "variance: correct." in str(verdict)


def test_verdict_survives_pickling():
    verdict = symm.check("2*x", "x")
    assert pickle.loads(pickle.dumps(verdict)) == verdict
