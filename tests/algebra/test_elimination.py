import pytest
import sympy as sp

from symm._algebra.elimination import drop_nonzero_factors, solve_by_elimination

x, y, k = sp.symbols("x y k")


@pytest.mark.parametrize(
    "equations", [[x + y - k, x - y - 1], [x**2 + y**2 - 5, x * y - 2], [x + y, x + y - 1]], ids=str
)
def test_finds_the_same_solutions_as_sympy(equations, facts):
    solutions = solve_by_elimination(equations, [x, y], facts)
    actual = {(sp.expand(solution.values[x]), sp.expand(solution.values[y])) for solution in solutions}
    assert actual == {(solution[x], solution[y]) for solution in sp.solve(equations, [x, y], dict=True)}


def test_returns_equations_without_a_closed_form(facts):
    (solution,) = solve_by_elimination([y - 2 * x, x - sp.cos(x)], [y, x], facts)
    assert solution.values == {y: 2 * x}
    assert solution.remaining_equations == (x - sp.cos(x),)


def test_discards_roots_that_contradict_the_facts(facts):
    assert [solution.values for solution in solve_by_elimination([k**2 - 4], [k], facts)] == [{k: 2}]


def test_drops_factors_that_cannot_vanish(facts):
    assert drop_nonzero_factors(3 * k * sp.exp(x) * (x - 1) ** 2 / (x + 2), [x], facts) == x - 1
