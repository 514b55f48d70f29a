import joblib
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

import symm


def test_seed_gives_same_estimates_on_each_backend():
    def simulate_estimates(**options):
        return symm.derive(symm.losses.huber(1.345), "Laplace(0, 1)").simulate(500, 5000, seed=7, **options).estimates

    expected = simulate_estimates()
    np.testing.assert_array_equal(simulate_estimates(n_jobs=2), expected)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        np.testing.assert_array_equal(simulate_estimates(n_jobs=2), expected)


@pytest.mark.parametrize(
    ("model", "message"),
    [("x ~ F", "A simulation needs a named law"), ("Normal(mu, 1)", r"values for the constants, as in \.at\(mu=")],
)
def test_simulation_requires_numeric_model(model, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.derive("(x - theta)^2", model).simulate()
