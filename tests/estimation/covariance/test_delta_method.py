import numpy as np
import sympy as sp

from symm._estimation.covariance.delta_method import linearize_targets

a, b = sp.symbols("a b")


def test_linearization_has_replicate_axis_only_if_theta_has():
    targets = [a / b, 3 * a, b**2]
    theta = np.array([[1.0, 2], [6, 3]])
    values, jacobian = linearize_targets(targets, [a, b], theta)
    np.testing.assert_allclose(values, [[0.5, 3, 4], [2, 18, 9]])
    np.testing.assert_allclose(jacobian[0], [[0.5, -0.25], [3, 0], [0, 4]])
    _, single_jacobian = linearize_targets(targets, [a, b], theta[1])
    np.testing.assert_allclose(single_jacobian, [[1 / 3, -2 / 3], [3, 0], [0, 6]])
