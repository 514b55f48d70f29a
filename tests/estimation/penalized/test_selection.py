import numpy as np
import pytest

import symm


def test_nonconvex_penalty_has_no_gap():
    result = symm.fit("(x - theta)^2", [2, 4], penalty="min(4*abs(theta), 5)")
    assert result.estimate == pytest.approx([3])
    assert np.isnan(result.gap)
    assert "local minimum" in " ".join(result.summary().split())


def test_general_loss_is_soft_thresholded():
    result = symm.fit("(x - a)^2 + (2*x - b)^2", [0, 2], "a, b", penalty="3*(abs(a) + abs(b))")
    assert result.estimate == pytest.approx([0, 0.5])


def test_intercept_may_follow_penalized_vector():
    X = np.random.default_rng(0).normal(size=(40, 3))
    result = symm.fit(
        "abs(y - a - dot(x, beta))", {"x": X, "y": 5 + X @ [2, 0, -1]}, "beta, a", penalty="abs(beta)/100"
    )
    np.testing.assert_allclose(result.estimate, [2, 0, -1, 5], atol=1e-8)


@pytest.mark.parametrize("loss", ["(x - theta)^2", "abs(x - theta)"])
def test_penalized_fit_respects_bound(loss):
    assert symm.fit(loss, [4, 5, 6], penalty="abs(theta)/10", assume="theta <= 2").estimate[0] == 2


@pytest.mark.parametrize(
    ("loss", "penalty", "message"),
    [
        ("abs(x - theta)", "ind(theta != 0)", "requires least squares"),
        ("abs(x - theta)", "theta^4", "piecewise-linear loss takes a convex penalty"),
        ("abs(x - theta)", "min(abs(theta), 1)", "piecewise-linear loss takes a convex penalty"),
        ("abs(x - exp(theta))", "theta^2", "must be smooth, or piecewise linear"),
    ],
)
def test_fit_rejects_unsupported_combination(loss, penalty, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.fit(loss, [1, 2, 3], penalty=penalty)
