import pytest
from support import assert_same_formula

from symm import IrregularError, derive, u_statistic


def test_symmetrizes_kernel():
    result = derive(u_statistic("x1^2 - x1*x2"), "F")  # its symmetrisation gives the sample variance
    assert_same_formula(result.exact_variance(), "mu4/n - sigma^4*(n - 3)/(n*(n - 1))")


@pytest.mark.parametrize(
    ("criterion", "model", "pattern"),
    [
        ("(x - theta)^2", "Mass(1, 2, 2)", "J = 0"),
        (u_statistic("x1*x2"), "Normal(0, 1)", "but n, and the limit is a weighted sum"),
        (u_statistic("x1*x2*x3"), "Normal(0, 1)", r"but n\^\(3/2\), .* chaos of the order 3"),
    ],
)
def test_reports_order_of_degeneracy(criterion, model, pattern):
    with pytest.raises(IrregularError, match=f"degenerate: .*{pattern}"):
        derive(criterion, model)
