"""Settings for all tests, including the doctests of the package."""

import os

from hypothesis import HealthCheck, settings

os.environ |= {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}  # the test processes run in parallel
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
