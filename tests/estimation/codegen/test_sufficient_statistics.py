import pytest
import sympy as sp

from symm._algebra.facts import Facts
from symm._estimation.codegen.sufficient_statistics import find_sufficient_form

a, t, x = sp.symbols("a t x")


def test_gamma_likelihood_has_two_statistics():
    loss = sp.loggamma(a) - (a - 1) * sp.log(x / t) + x / t
    form = find_sufficient_form([loss], [a, t], [x], Facts().with_facts(x, t))
    assert set(form.symbols) == {x, sp.log(x)}
    restored = form.exprs[0].xreplace({symbol: statistic for statistic, symbol in form.symbols.items()})
    point = {a: 3, t: 2, x: 5}
    assert float(restored.subs(point)) == pytest.approx(float(loss.subs(point)))


@pytest.mark.parametrize("loss", [sp.exp(a * x), (x - a) ** 2, (x - a) * (x - t)], ids=str)
def test_loss_is_not_expanded_to_separate_it(loss):
    assert find_sufficient_form([loss], [a, t], [x], Facts()) is None
