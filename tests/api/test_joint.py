"""`joint`, against textbook covariances."""

import pytest
from support import assert_same_formula, measure_overfull_width, requires_latex

import symm
from symm import derive, losses

MEAN = losses.squared()
MEDIAN = losses.absolute()


def test_mean_and_median_have_textbook_covariance():
    result = symm.joint(derive(MEAN, "Laplace(0, b)"), derive(MEDIAN, "Laplace(0, b)"))
    assert_same_formula(result.variance, "[[2*b^2, b^2], [b^2, b^2]]", "b > 0")
    assert_same_formula(result.correlation, "[[1, 1/sqrt(2)], [1/sqrt(2), 1]]")


def test_vector_estimator_keeps_its_block():
    result = symm.joint(derive(symm.likelihood("x ~ Normal(m, s)")), derive(MEDIAN, "x ~ Normal(m, s)"))
    assert_same_formula(result.variance, "[[s^2, 0, s^2], [0, s^2/2, 0], [s^2, 0, pi*s^2/2]]", "s > 0")


@pytest.mark.parametrize(
    ("models", "message"),
    [(["Normal(0, 1)"], "two or more results"), (["Normal(0, 1)", "Exponential(1)"], "1 and 2 have different models")],
)
def test_joint_requires_several_derivations_under_one_model(models, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.joint(*(derive(MEAN, model) for model in models))


def test_joint_rejects_a_symbolic_dimension():
    regression = derive("(y - dot(x, beta))^2", "x ~ G(dim=d); e ~ Normal(0, 1); y = dot(x, beta0) + e", "beta")
    with pytest.raises(symm.ModelError, match="symbolic dimension"):
        symm.joint(regression, regression)


@requires_latex
def test_report_fits_the_page(tmp_path):
    result = symm.joint(derive(MEAN, "Normal(0, 1)"), derive(MEDIAN, "Normal(0, 1)"))
    assert measure_overfull_width(result.latex(document=True), tmp_path) <= 20
