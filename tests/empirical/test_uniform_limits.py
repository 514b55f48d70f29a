"""`uniform_limits`, on classes whose envelopes have known moments."""

import pytest
from support import measure_overfull_width, requires_latex

import symm
from symm.empirical._uniform_limits import uniform_limits


@pytest.mark.parametrize(("nu", "expected"), [(3, "Donsker"), (2, "Glivenko-Cantelli"), (1, "not established")])
def test_verdict_follows_the_moments_of_the_envelope(nu, expected):
    assert uniform_limits("|x - t|", "t", f"StudentT({nu})", assume="|t| < 1").verdict == expected


def test_bounded_vc_class_is_donsker_under_any_law():
    assert uniform_limits("x <= t", "t").donsker
    assert uniform_limits("|x - t| - |x|", "t", "F", assume="|t| < 1").donsker


@pytest.mark.parametrize(
    ("member", "model"), [("|x - t|", "N(0, 1)"), ("sin(t*x)", None), ("t*ind(x == 0)", "Poisson(1)")]
)
def test_verdict_requires_a_vc_class_with_a_finite_envelope(member, model):
    assert uniform_limits(member, "t", model).verdict == "not established"


@pytest.mark.parametrize(
    ("member", "model", "message"),
    [("t*y", "Normal(0, 1)", "`member` must depend on"), ("t*x", "Normal(t, 1)", "t is also a symbol of `model`")],
)
def test_uniform_limits_rejects_a_mismatched_model(member, model, message):
    with pytest.raises(symm.ModelError, match=message):
        uniform_limits(member, "t", model)


@requires_latex
def test_report_fits_the_page(tmp_path):
    result = uniform_limits("abs(x - t)", "t", "StudentT(nu)", assume="0 < t < 1")
    assert measure_overfull_width(result.latex(document=True), tmp_path) <= 20
