import pytest

import symm
from symm import ConvergenceError, DataError, IrregularError

LOGISTIC_LOSS = "log(1 + exp(a + b*x)) - y*(a + b*x)"


@pytest.mark.parametrize(
    ("criterion", "data", "params", "error_class", "message"),
    [
        (LOGISTIC_LOSS, {"x": [-2, -1, 1, 2], "y": [0, 0, 1, 1]}, "a, b", ConvergenceError, "separation"),
        ("(x - a - b)^2", [1, 2, 3], "a, b", IrregularError, "not identified"),
        (symm.equations("exp(theta) + x^2"), [1, 2, 3], None, ConvergenceError, "theta = "),
        (symm.equations("theta^2 + x^2"), [1, 2, 3], None, ConvergenceError, "did not converge"),
        (symm.equations("ind(x1 + x2 > theta) + 1"), [1, 2, 3], None, ConvergenceError, "no minimiser or root"),
        ("(y - a/x)^2 + (b - 1)^2", {"x": [1, 0, 2], "y": [1, 2, 3]}, "a, b", DataError, "row 1 .* not a finite"),
    ],
)
def test_failure_reports_cause(criterion, data, params, error_class, message):
    with pytest.raises(error_class, match=message):
        symm.fit(criterion, data, params)
