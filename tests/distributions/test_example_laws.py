"""An example law has the stated properties of the unspecified law that it replaces."""

import pytest
from scipy import stats

from symm._distributions.example_laws import substitute_example_laws
from symm._notation.reader import Reader
from symm._problem.model_input import read_model


def create_example_law(text):
    law = substitute_example_laws(read_model(text, Reader())).statements[0].value
    args = [float(arg) for arg in law.args]
    return stats.norm(*args) if law.name == "Normal" else stats.gumbel_r(*reversed(args))


@pytest.mark.parametrize(
    ("keyword", "statistic", "is_skewed"),
    [("mean", "mean", True), ("median", "median", True), ("symmetric", "median", False)],
)
def test_example_has_stated_center_and_variance(keyword, statistic, is_skewed):
    law = create_example_law(f"F({keyword}=2, var=9)")
    assert (getattr(law, statistic)(), law.var()) == pytest.approx((2, 9))
    assert (law.stats("s") != 0) == is_skewed
