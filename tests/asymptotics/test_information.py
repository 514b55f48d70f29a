from support import assert_same_formula

from symm import derive, likelihood


def test_checks_information_equality():
    family = likelihood("Exponential(lam)")
    assert_same_formula(derive(family).fisher_information, "1/lam^2")
    assert derive(family, "Gamma(2, 1)").information_equality is False
