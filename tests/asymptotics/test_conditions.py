import pytest

from symm import derive, equations, losses, trimmed_mean, u_statistic

MEDIAN = "abs(x - theta)"
NORMAL = "Normal(0, 1)"


def get_condition(result, name):
    return next(condition for condition in result.conditions if condition.name == name)


@pytest.mark.parametrize(
    ("criterion", "model", "expected"),
    [
        (losses.huber(1), NORMAL, {"consistency": "holds", "a": "holds", "b": "holds", "c": "holds"}),
        (MEDIAN, "F", {"consistency": "holds", "a": "fails", "A": "holds", "B": "assumed", "C": "holds"}),
        (equations("x - theta"), "F", {"consistency": "holds", "b": "holds", "c": "assumed"}),
        (u_statistic("x1*x2"), "Normal(1, 1)", {"linearity": "holds"}),
        (u_statistic("x1*x2"), "F", {"linearity": "assumed"}),
        (trimmed_mean(0.1), "Uniform(0, 1)", {"linearity": "assumed"}),
    ],
)
def test_claims_only_conditions_that_were_shown(criterion, model, expected):
    assert {condition.name: condition.status for condition in derive(criterion, model).conditions} == expected


@pytest.mark.parametrize(
    ("criterion", "model", "status", "ending"),
    [
        (MEDIAN, NORMAL, "holds", "(Lemma 5.2.2)"),
        ("(x - theta)^2", NORMAL, "holds", "the law of large numbers suffices"),
        ("log(1 + (x - theta)^2)", "Cauchy(0, 1)", "assumed", "that the minimum is well separated is assumed"),
        (losses.welsch(1), NORMAL, "holds", "and the minimum is well separated"),
        ("erf((x - theta)^2)", NORMAL, "assumed", "a uniform law of large numbers is assumed"),
        (equations("sign(x - theta)"), "Exponential(lam)", "holds", "the only solution of $Eψ_θ = 0$"),
        (equations("x - 1/theta"), "Normal(2, 1)", "assumed", "stays in a compact set is assumed"),
        (losses.welsch(1), "Uniform(-1, 1)", "assumed", "a search found no solution other than $θ₀$"),
        (losses.welsch(1), "Uniform(-a, a)", "assumed", "giving them values repeats the search)"),
        (losses.welsch(1), "F(symmetric=0)", "assumed", "cannot be shown for an unspecified law"),
    ],
)
def test_derives_consistency_from_uniqueness(criterion, model, status, ending):
    consistency = get_condition(derive(criterion, model, effort=0), "consistency")
    assert consistency.status == status
    assert consistency.argument.endswith(ending)


@pytest.mark.parametrize(
    ("criterion", "model", "ending"),
    [
        ("(x - theta)^2", NORMAL, "is positive definite"),
        (equations("x - theta"), NORMAL, "is invertible"),
        ("(exp(c) - c - 1/2)*(x - theta)^2", NORMAL, "is positive definite (by numeric evidence)"),
        (losses.welsch(1), "Uniform(-1, 1)", "is positive definite (by numeric evidence)"),
    ],
)
def test_marks_curvature_that_rests_on_numeric_evidence(criterion, model, ending):
    assert get_condition(derive(criterion, model), "b").argument.endswith(ending)


@pytest.mark.parametrize(
    ("arguments", "status", "phrase"),
    [
        (("abs(x - theta)^(3/4)", NORMAL), "assumed", "pole that moves"),
        (("(x - theta)^2 - cos(x - theta)", NORMAL), "assumed", "not shown to be VC"),
        ((losses.huber(1), "F(symmetric=0)"), "holds", "is bounded"),
        (("abs(y - b*x)", "x ~ Normal(0, 1); e ~ Cauchy(0, 1); y = x + e", "b"), "holds", "tails give its envelope"),
        ((equations("x - theta*x^2"), "StudentT(3)"), "assumed", "not shown to have a second moment"),
    ],
)
def test_checks_envelope(arguments, status, phrase):
    donsker = derive(*arguments).conditions[-1]
    assert donsker.status == status
    assert phrase in donsker.argument
