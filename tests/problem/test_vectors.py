"""Validation of vector variables and parameters."""

import pytest

import symm


@pytest.mark.parametrize(
    ("loss", "covariate_law", "message"),
    [
        ("(y - dot(2*x, beta))^2", "Normal(0, 1, dim=2)", "must be names of vectors"),
        ("(y - dot(x, beta))^2", "Normal(0, 1)", "needs a vector"),
        ("(y - dot(x, beta))^2 + beta", "Normal(0, 1, dim=2)", "beta is a vector"),
        ("(y - dot(x, beta))^2", "Normal(0, 1, dim=21)", "integer from 1 to 20"),
    ],
)
def test_invalid_vector_is_rejected(loss, covariate_law, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.derive(loss, f"x ~ {covariate_law}; y ~ Normal(0, 1)", "beta")
