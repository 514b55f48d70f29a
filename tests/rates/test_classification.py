"""`classification`, against closed forms."""

import pytest
import sympy as sp
from scipy import special
from support import evaluate_scalar

import symm
from symm import rates

UNIFORM_MODEL = "x ~ Uniform(0, 1); y ~ Bernoulli(x)"


def test_conditional_label_gives_rule_and_risks():
    result = rates.classification(UNIFORM_MODEL)
    assert result.bayes_rule == (sp.Symbol("x") > sp.S.Half)
    assert result.bayes_risk == sp.Rational(1, 4)
    assert result.risk("x > 0.7") == sp.Rational(29, 100)
    assert result.excess_risk("x > 0.7") == sp.Rational(1, 25)


def test_marginal_label_gives_the_risk_of_a_normal_shift():
    result = rates.classification("y ~ Bernoulli(1/2); x ~ Normal(mu*y, 1)", assume="mu > 0")
    assert evaluate_scalar(result.bayes_risk, mu=3) == pytest.approx(special.ndtr(-1.5))


@pytest.mark.parametrize("model", ["y ~ Bernoulli(1/2)", "x ~ Normal(0, 1); y ~ Normal(x, 1)"])
def test_classification_requires_feature_and_binary_label(model):
    with pytest.raises(symm.ModelError, match="a feature and a Bernoulli label y"):
        rates.classification(model)


@pytest.mark.parametrize("classifier", ["x", "y > 0"])
def test_risk_requires_a_condition_on_the_features(classifier):
    with pytest.raises(symm.ModelError, match="`classifier` must be a condition"):
        rates.classification(UNIFORM_MODEL).risk(classifier)
