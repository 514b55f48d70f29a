import numpy as np

from symm._estimation.covariance.sandwich import invert_matrices


def test_inversion_ignores_units_and_flags_singular_matrix():
    units = np.outer([1e-9, 1e9], [1e-9, 1e9])
    regular, singular = np.array([[2.0, 1], [3, 4]]), np.array([[1.0, 2], [2, 4]])
    inverses = invert_matrices(np.array([regular * units, singular * units]))
    np.testing.assert_allclose(inverses[0], np.linalg.inv(regular) / units)
    assert np.isnan(inverses[1]).all()
