import pytest

import symm
from symm import fit


def test_estimate_on_bound_has_no_interval():
    result = fit(symm.losses.squared(), [-1, -2], assume="theta >= 0")
    assert result.estimate[0] == 0
    with pytest.raises(symm.IrregularError, match="boundary"):
        result.confint()


@pytest.mark.parametrize(
    ("loss", "options", "attribute", "error_class", "message"),
    [
        ("abs(x - theta)", {}, "stderr", symm.IrregularError, "singular-curvature"),
        ("abs(x - theta)", {}, "influence", symm.IrregularError, "singular-curvature"),
        ("(x - theta)^2", {"penalty": "theta^2"}, "covariance", symm.ModelError, "no standard errors"),
        ("exp(theta) - x*theta", {}, "weights", symm.ModelError, "Only a loss of one residual"),
        (symm.equations("x - theta"), {}, "weights", symm.ModelError, "Only a loss of one residual"),
    ],
)
def test_undefined_attribute_raises_error(loss, options, attribute, error_class, message):
    result = fit(loss, [2, 2, 2, 2, 2], **options)
    with pytest.raises(error_class, match=message):
        getattr(result, attribute)
