import pickle

import numpy as np
import pytest
from support import derive_case, load_cases, parametrize_cases

import symm

SIMULATED_CASE_IDS = [
    "huber-gamma",
    "quantile-exponential",
    "tukey-normal",
    "mle-beta",
    "mad-normal",
    "instrumental-variable",
    "poisson-regression-normal",
    "gamma-fit-under-lognormal",
]


@pytest.fixture(scope="module")
def mean():
    return symm.derive("(x - theta)^2", "Normal(1, 2)")


@parametrize_cases([case for case in load_cases("derivations") if case["id"] in SIMULATED_CASE_IDS])
def test_simulation_agrees_with_limit(case):
    simulation = derive_case(case).at(**case["points"][0]["at"]).simulate(2000, 200, seed=1)
    assert simulation.agrees
    assert simulation.failed == 0
    assert np.max(simulation.remainder) < 0.4


def test_statistics_match_definitions(mean):
    simulation = pickle.loads(pickle.dumps(mean.simulate(25, 400, seed=0)))
    estimates = simulation.estimates
    assert simulation.derived == 4
    assert simulation.bias == pytest.approx(estimates.mean() - 1)
    assert simulation.bias_error == pytest.approx(estimates.std(ddof=1) / 20)
    assert simulation.variance == pytest.approx(25 * estimates.var(ddof=1))
    assert simulation.variance_error == pytest.approx(4 * (2 / 400) ** 0.5, rel=0.3)
    assert simulation.coverage_error == pytest.approx((simulation.coverage * (1 - simulation.coverage) / 400) ** 0.5)
    assert simulation.remainder < 1e-12  # the mean is its own linear expansion


def test_simulation_applies_target(mean):
    expected = np.exp(mean.simulate(400, 200, seed=0).estimates)
    simulation = mean.transform("exp(theta)").simulate(400, 200, seed=0)
    np.testing.assert_allclose(simulation.estimates, expected)
    assert simulation.coverage == pytest.approx(0.95, abs=0.05)


def test_report_has_row_for_each_sample_size(mean):
    simulations = mean.simulate([10, 40], 100, seed=0)
    assert len(simulations) == 2
    assert [line.split()[0] for line in repr(simulations).splitlines()[-2:]] == ["10", "40"]


def test_report_counts_failed_fits():
    simulation = symm.derive(symm.equations("x*exp(theta) - 1"), "Bernoulli(1/10)").simulate(5, 50, seed=0)
    assert simulation.failed == np.isnan(simulation.estimates).sum() > 0
    assert not simulation.agrees
    assert f"{simulation.failed} fits failed" in " ".join(repr(simulation).split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 1}, "`n` must be an integer from 2"),
        ({"n": []}, "`n` is empty"),
        ({"reps": 9}, "`reps` must be an integer from 10"),
        ({"n": 10**7, "reps": 10**5}, "`n` × `reps` must be at most"),
        ({"n_jobs": 0}, "`n_jobs` must be a number of processes"),
        ({"n_jobs": 1.5}, "`n_jobs` must be a number of processes"),
    ],
)
def test_simulate_rejects_invalid_option(mean, options, message):
    with pytest.raises(symm.ModelError, match=message):
        mean.simulate(**options)
