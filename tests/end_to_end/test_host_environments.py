"""symm inside other programs: threads, pickles, scripts, notebooks, interrupts and oversized input."""

import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mpmath
import nbclient
import nbformat
import numpy as np
import pytest
from support import evaluate_scalar

import symm
from symm import derive, empirical, losses, rates


def test_threads_give_picklable_results_and_keep_global_settings():
    initial_settings = mpmath.mp.prec, np.geterr(), sys.getrecursionlimit()
    with ThreadPoolExecutor(4) as pool:
        derivations = list(pool.map(lambda s: derive(losses.huber(s), f"Gamma(2, {s})"), [1, 2, 3, 4]))
    variances = [evaluate_scalar(pickle.loads(pickle.dumps(d)).variance) for d in derivations]
    np.testing.assert_allclose(variances, variances[0] * np.array([1, 4, 9, 16]), rtol=1e-12)
    assert (mpmath.mp.prec, np.geterr(), sys.getrecursionlimit()) == initial_settings


SYMPY_FALLBACK_SCRIPT = (
    "import symm\nprint(round(float(symm.expectation('exp(-x)*besseli(0, x/2)', 'Exponential(1)', effort=1)), 6))"
)


def test_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(SYMPY_FALLBACK_SCRIPT)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "0.516398\n"


def test_notebook_typesets_a_derivation():
    cells = [SYMPY_FALLBACK_SCRIPT, "symm.derive('abs(x - theta)', 'Normal(mu, sigma)')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, kernel_name="python3")
    assert notebook.cells[0].outputs[0].text == "0.516398\n"
    assert r"\frac{\pi \sigma^{2}}{2}" in notebook.cells[1].outputs[0].data["text/markdown"]


def test_every_kind_of_result_pickles():
    median, y = derive(losses.absolute(), "Normal(0, 1)"), np.sin(np.arange(40.0))
    for result in (
        derive(losses.huber(1), "Gamma(100, 1)"),
        median.robustness,
        median.check(variance="1"),
        median.fit(y),
        median.simulate(20, 50),
        symm.joint(median, median),
        symm.compare([median], ["N(0, 1)"]),
        symm.smooth(y),
        symm.threshold("abs(theta)"),
        symm.sequence(y),
        symm.density(abs(y), 3, 0.1),
        symm.variational("f'^2 + (f - x)^2"),
        symm.fit("(y - b*x)^2", {"x": y**3, "y": y}, "b", penalty="abs(b)/9"),
        rates.from_entropy("1/u"),
        rates.classification("x ~ Uniform(0, 1); y ~ Bernoulli(x)"),
        empirical.vc_dimension("x < t", "t"),
        empirical.uniform_limits("x < t", "t"),
        empirical.paths("x < t", "t", "N(0, 1)", 10, 10),
    ):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


INTERRUPT_SCRIPT = """
import sys, symm
try:
    symm.expectation("atan(x)^2/(3 + x^2)^4*log(1 + x^2)^2", "Exponential(1)", effort=60)
except KeyboardInterrupt:
    print(symm.derive("abs(x - theta)", "Normal(0, 1)").variance, flush=True)
    sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_interrupt_stops_worker_and_leaves_usable_interpreter():
    def list_workers():
        commands = (Path(f"/proc/{pid}/cmdline") for pid in children_file.read_text().split())
        return [path for path in commands if b"sympy_worker" in path.read_bytes()]

    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPT_SCRIPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        children_file = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while process.poll() is None and not list_workers():
            time.sleep(0.02)
        time.sleep(0.1)
        os.kill(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "pi/2\n"
        assert not list_workers()


@pytest.mark.parametrize(
    "loss",
    [
        "9^9^9^9",
        "abs(" * 3000 + "x" + ")" * 3000,
        "x" + "!" * 3000,
        "x + " * 20_000,
        "1e999999999",
        "10^999*" * 9 + "x",
        "(x - theta)^1000",
        " + ".join(f"abs(x - theta - {i})" for i in range(50)),
        "exp(" * 12 + "x - theta" + ")" * 12,
        f"inv({[[f'a{i}{j}' for i in range(9)] for j in range(9)]})".replace("'", ""),
    ],
    ids=lambda loss: loss[:12],
)
def test_input_beyond_size_limit_is_refused(loss):
    with pytest.raises(symm.SymmError, match="limit|more than|at most|up to"):
        derive(loss, "Normal(0, 1)")
