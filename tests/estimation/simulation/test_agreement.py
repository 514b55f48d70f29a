from dataclasses import replace

import pytest

import symm


def scale_derived_variance(simulation, factor):
    summary = simulation._summary
    plan = replace(summary.plan, variance=factor * summary.plan.variance)
    return replace(simulation, _summary=replace(summary, plan=plan))


@pytest.mark.parametrize("factor", [0.75, 1.25])
def test_moments_reject_variance_error_of_quarter(factor):
    simulation = symm.derive(symm.losses.huber(1.345), "Normal(0, 1)").simulate(200, 2000, seed=0)
    assert simulation.agrees
    assert not scale_derived_variance(simulation, factor).agrees


def test_quartiles_replace_moments_for_heavy_tails():
    simulation = symm.derive("(x - theta)^2", "StudentT(4)").simulate(500, 1000, seed=0)
    assert simulation.agrees
    assert "by their quartiles" in " ".join(repr(simulation).split())
    assert not scale_derived_variance(simulation, 2).agrees
