import numpy as np
import pytest
from scipy import stats

import symm

VALUES = np.random.default_rng(0).standard_t(2, 50)


def test_trimmed_mean_matches_scipy():
    result = symm.fit(symm.trimmed_mean(0.1), VALUES)
    winsorized = stats.mstats.winsorize(VALUES, (0.1, 0.1))
    assert result.estimate[0] == pytest.approx(stats.trim_mean(VALUES, 0.1))
    assert result.stderr[0] == pytest.approx(winsorized.std() / 0.8 / 50**0.5)


def test_winsorized_mean_matches_scipy():
    expected = stats.mstats.winsorize(VALUES, (0.1, 0.1)).mean()
    assert symm.fit(symm.winsorized_mean(0.1), VALUES).estimate[0] == pytest.approx(expected)


def test_l_statistic_rejects_weights():
    with pytest.raises(symm.DataError, match="L-statistic takes no weights"):
        symm.fit(symm.trimmed_mean(0.1), [1, 2], weights=[1, 2])
