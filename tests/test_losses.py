"""The named losses against their textbook derivatives."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad

import symm
from symm import losses

DERIVATIVES = {
    "squared": ((), lambda r: 2 * r),
    "absolute": ((), np.sign),
    "huber": ((1.5,), lambda r: 2 * np.clip(r, -1.5, 1.5)),
    "quantile": ((0.3,), lambda r: 0.3 - (r < 0)),
    "expectile": ((0.3,), lambda r: 2 * r * abs(0.3 - (r < 0))),
    "tukey": ((3,), lambda r: r * max(1 - r**2 / 9, 0) ** 2),
    "hampel": ((1, 2, 4), lambda r: np.sign(r) * np.interp(abs(r), [0, 1, 2, 4], [0, 1, 1, 0])),
    "welsch": ((2,), lambda r: r * np.exp(-(r**2) / 4)),
    "cauchy": ((2,), lambda r: r / (1 + r**2 / 4)),
    "log_cosh": ((2,), lambda r: 2 * np.tanh(r / 2)),
    "lp": ((1.5,), lambda r: 1.5 * np.sign(r) * abs(r) ** 0.5),
}


@pytest.mark.parametrize("name", losses.__all__)
def test_loss_is_integral_of_textbook_derivative(name):
    constants, derivative = DERIVATIVES[name]
    loss = getattr(losses, name)(*constants)
    for residual in (-5, -2.5, 0.5, 1.75, 3.5):
        value = float(loss.subs({"x": sp.Rational(residual) + 1, "theta": 1}))
        assert value == pytest.approx(quad(derivative, 0, residual, limit=200)[0], rel=1e-6)


@pytest.mark.parametrize(
    ("name", "constants", "message"),
    [
        ("huber", (0,), "`k` must be positive, not 0"),
        ("lp", ("sqrt(-1)",), "`p` must be positive"),
        ("quantile", (1,), "0 < tau < 1, but it is 1"),
        ("hampel", (2, 1, 4), "0 < k1 ≤ k2 < k3"),
        ("hampel", (1, 2, 2), "0 < k1 ≤ k2 < k3"),
    ],
)
def test_invalid_constant_is_refused(name, constants, message):
    with pytest.raises(symm.ModelError, match=message):
        getattr(losses, name)(*constants)


def test_hampel_accepts_equal_first_thresholds():
    assert losses.hampel(1, 1, 3).subs({"x": 5, "theta": 0}) == sp.Rational(3, 2)
