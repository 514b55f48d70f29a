import numpy as np
import pytest


@pytest.fixture
def draw_regression_table():
    """Return a function that draws `row_count` rows of y = 1 + 2x + noise with heavy tails."""

    def draw_table(row_count):
        rng = np.random.default_rng(0)
        x = rng.normal(size=row_count)
        return {"x": x, "y": 1 + 2 * x + rng.standard_t(3, row_count)}

    return draw_table
