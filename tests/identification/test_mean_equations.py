import pytest
from scipy import optimize, stats
from support import evaluate_scalar

from symm import derive, losses


@pytest.mark.parametrize(("upper", "expected"), [(1, 1 / 2), (5, 3)])
def test_keeps_root_in_region_of_its_formula(upper, expected):
    # Eψ = 2F(θ) + F(θ + 1) − 2, in which F(θ + 1) = 1 if the support is short.
    result = derive("abs(x - theta) + max(x - theta - 1, 0)", "Uniform(0, a)")
    assert evaluate_scalar(result.theta0, a=upper) == pytest.approx(expected)


def test_orders_kinks_by_numeric_solution():
    def compute_mean_score(theta):
        return stats.pareto(3).expect(lambda x: min(x - theta, 1), ub=theta + 1) + stats.pareto(3).sf(theta + 1)

    expected = optimize.brentq(compute_mean_score, 1.1, 2)
    assert evaluate_scalar(derive(losses.huber(1), "Pareto(1, 3)").theta0) == pytest.approx(expected)
