"""Side-by-side timing of symm and a peer. Run the benchmarks with OMP_NUM_THREADS=1."""

import sys
import time
import warnings

import numpy as np

MIN_ROUND_COUNT = 3
MIN_TOTAL_SECONDS = 1.5


def time_call(function):
    """Return the seconds that one call of `function` takes, and its result."""
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def measure_min_seconds(*functions):
    """Return the minimum time of each of `functions`. The calls alternate, so that system load affects all alike."""
    rounds = []
    start = time.perf_counter()
    while len(rounds) < MIN_ROUND_COUNT or time.perf_counter() - start < MIN_TOTAL_SECONDS:
        rounds.append([time_call(function)[0] for function in functions])
    return np.min(rounds, axis=0)


def compare_with_peer(title, run_symm, run_peer, *, peer_name, target_ratio, is_equivalent, run_overhead=None):
    """Time `run_symm` and `run_peer`, and print one table row.

    `is_equivalent` takes symm's result and the peer's. `run_overhead` repeats work that `run_symm` does and
    `run_peer` does not; its time is subtracted from symm's.
    """
    first_call_seconds, result = time_call(run_symm)
    assert is_equivalent(result, run_peer()), f"{title}: symm and {peer_name} disagree"
    if run_overhead is None:
        peer_seconds, symm_seconds = measure_min_seconds(run_peer, run_symm)
    else:
        peer_seconds, total_seconds, overhead_seconds = measure_min_seconds(run_peer, run_symm, run_overhead)
        symm_seconds = total_seconds - overhead_seconds
    print(
        f"| {title} | {peer_name} | {1e3 * peer_seconds:.3g} | {1e3 * symm_seconds:.3g} "
        f"| {1e3 * first_call_seconds:.0f} | {peer_seconds / symm_seconds:.1f} | {target_ratio} |",
        flush=True,
    )


def select_benchmarks(benchmarks):
    """Return the items of `benchmarks` whose name contains a command-line argument, or all if there is none."""
    patterns = sys.argv[1:]
    return {
        name: benchmark
        for name, benchmark in benchmarks.items()
        if not patterns or any(pattern in name for pattern in patterns)
    }


def run_comparisons(benchmarks):
    """Print the table header, and call the selected functions in `benchmarks`."""
    print("| Problem | Peer | Peer, ms | symm, ms | First call, ms | Ratio | Target |\n|---|---|--:|--:|--:|--:|--:|")
    with warnings.catch_warnings(action="ignore"):  # the peers' warnings would interrupt the table
        for run_benchmark in select_benchmarks(benchmarks).values():
            run_benchmark()
