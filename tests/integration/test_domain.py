"""The limits of the rule search."""

import pytest
import sympy as sp
from support import evaluate_scalar

import symm
from symm._algebra.facts import Facts
from symm._integration.domain import Domain, NoMatchingRule
from symm._integration.rules import RULES


def test_cyclic_rule_terminates(monkeypatch):
    def integrate_recursively(term, domain):
        return domain.increment_depth().integrate_term(term)

    monkeypatch.setattr("symm._integration.interval.RULES", [integrate_recursively] * 4)
    assert symm.expectation("exp(x)", "Uniform(0, 1)", effort=0).has(sp.Integral)


def test_polynomial_above_degree_limit_remains_an_integral():
    mean = symm.expectation("x^500", "Uniform(-1, 1)", effort=0)
    assert mean.has(sp.Integral)
    assert evaluate_scalar(mean) == pytest.approx(1 / 501)


def test_result_without_known_real_part_is_rejected():
    z = sp.Symbol("z")
    domain = Domain(z, sp.S(1), sp.S(2), Facts(), RULES, visited_terms=[])
    with pytest.raises(NoMatchingRule):
        domain.integrate_expression(sp.cos(z) / z)
