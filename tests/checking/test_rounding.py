import pytest

import symm


def test_check_rounds_decimals_but_not_fractions():
    median = symm.derive("abs(x - theta)", "Normal(mu, sigma)")
    assert median.check(variance="1.57σ²").rounded
    assert not median.check(variance="1.58σ²")
    assert not median.check(variance="157σ²/100")


@pytest.mark.parametrize(
    ("claim", "truth", "is_correct"),
    [
        ("1.57*a + 0.33*b", "pi*a/2 + b/3", True),
        ("1.57*a + 0.34*b", "pi*a/2 + b/3", False),
        ("exp(-0.69*x)", "2^(-x)", True),
        ("1.57*0.64*a", "a", True),
        ("1.57*a", "pi*a/2 + sin(a)/10^6", False),  # each point would require a different coefficient
    ],
)
def test_check_requires_one_rounding_for_all_points(claim, truth, is_correct):
    verdict = symm.check(claim, truth)
    assert (bool(verdict), verdict.rounded) == (is_correct, is_correct)
