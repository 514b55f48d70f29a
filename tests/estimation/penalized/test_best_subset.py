import numpy as np
import pytest

import symm


@pytest.mark.parametrize(
    ("shape", "message"), [((50, 31), "up to 30 columns"), ((10, 25), "collinear, or outnumber the rows")]
)
def test_search_rejects_intractable_design(shape, message):
    X = np.random.default_rng(0).normal(size=shape)
    with pytest.raises(symm.ModelError, match=message):
        symm.fit("(y - dot(x, beta))^2", {"x": X, "y": X[:, 0]}, "beta", penalty="ind(beta != 0)")
