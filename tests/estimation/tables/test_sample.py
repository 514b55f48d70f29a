import numpy as np
import pytest

from symm._estimation.tables.sample import iter_row_blocks, select_spaced_rows, sum_rows


@pytest.mark.parametrize("replicate_count", [1, 3])
@pytest.mark.parametrize("values", [2.5, np.array([[4.0]]), np.arange(5.0)[None], np.arange(5)[None] > 1])
def test_sum_rows_broadcasts_values(values, replicate_count):
    shape = (replicate_count, 5)
    np.testing.assert_array_equal(sum_rows(values, shape), np.broadcast_to(values, shape).sum(1))


def test_blocks_partition_rows():
    rows = np.arange(10_001)
    np.testing.assert_array_equal(np.concatenate([rows[block] for block in iter_row_blocks(7, len(rows))]), rows)


@pytest.mark.parametrize("period", [2, 5, 10])
def test_spaced_rows_cover_each_phase(period):
    phase_counts = np.bincount(select_spaced_rows(10_000, 500) % period, minlength=period)
    np.testing.assert_allclose(phase_counts, 500 / period, rtol=0.2)
