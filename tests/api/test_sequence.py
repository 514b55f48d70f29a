"""The arguments and the result of `sequence`."""

import numpy as np
import pytest

import symm

Y = np.random.default_rng(0).normal(size=8)


@pytest.mark.parametrize(
    "basis", ["cosine", "fourier", np.linalg.qr(np.vander(np.arange(8.0)))[0]], ids=["cosine", "fourier", "matrix"]
)
def test_transform_is_an_isometry_that_thresholds_coefficients(basis):
    model = symm.sequence(Y, basis, sigma=1)
    np.testing.assert_allclose(model.values, Y)
    assert (model.coefficients**2).sum() == pytest.approx((Y**2).mean())
    expected = np.where(abs(model.coefficients) > 0.3, model.coefficients, 0)
    np.testing.assert_allclose(model.thresholded("hard", 0.3).coefficients, expected)


def test_default_is_soft_thresholding_at_the_universal_threshold():
    model = symm.sequence([4, -3, 1, 0], "identity", sigma=1)
    shrinkage = np.sqrt(2 * np.log(4))
    np.testing.assert_allclose(model.thresholded().values, [4 - shrinkage, shrinkage - 3, 0, 0])


@pytest.mark.parametrize("penalty", ["theta^2", symm.threshold("theta^2")], ids=["text", "rule"])
def test_penalty_without_lam_is_applied(penalty):
    np.testing.assert_allclose(symm.sequence(Y).thresholded(penalty).values, Y / 2)


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"basis": "haar"}, symm.ModelError, "or a matrix, not 'haar'"),
        ({"basis": np.eye(7)}, symm.DataError, "a matrix with 8 rows"),
        ({"basis": np.ones((8, 8))}, symm.DataError, "orthogonal columns"),
        ({"basis": np.zeros((8, 8))}, symm.DataError, "orthogonal columns"),
        ({"sigma": -1}, symm.ModelError, "`sigma` must be a finite number"),
    ],
)
def test_invalid_argument_is_rejected(arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        symm.sequence(Y, **arguments)
