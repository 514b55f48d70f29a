"""The call context: its scope, its signals, and threads."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import mpmath
import pytest
import sympy as sp

import symm
from symm._algebra.facts import SignUndecided
from symm._core.context import enter_context, get_context
from symm._core.evidence import Evidence, EvidenceKind


def test_nested_context_has_separate_effort_and_evidence():
    with enter_context(effort=3):
        with enter_context():
            get_context().evidence.append(Evidence(EvidenceKind.ASSUMED, "for the test"))
            assert get_context().remaining_effort == 0
        assert (get_context().remaining_effort, get_context().evidence) == (3, [])
    assert get_context().remaining_effort == 0


def test_unhandled_signal_becomes_model_error():
    with pytest.raises(symm.ModelError, match="sign of k"), enter_context():
        raise SignUndecided(sp.Symbol("k"))


def test_other_thread_never_sees_temporary_mpmath_precision():
    def get_precision():
        with enter_context():
            return mpmath.mp.prec

    with ThreadPoolExecutor(1) as pool:
        with enter_context(), mpmath.workprec(2):  # as inside a SymPy constructor
            future = pool.submit(get_precision)
            wait([future], timeout=0.1)
        assert future.result() == mpmath.mp.prec


def test_other_threads_run_during_sympy_subprocess(monkeypatch):
    subprocess_started, derivation_finished = threading.Event(), threading.Event()

    def wait_for_derivation(command, **options):
        subprocess_started.set()
        assert derivation_finished.wait(timeout=30)
        return type("Process", (), {"stdout": b""})

    monkeypatch.setattr("subprocess.run", wait_for_derivation)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(symm.expectation, "exp(-x)*besseli(0, x/2)", "Exponential(1)")
        assert subprocess_started.wait(timeout=30)
        assert symm.derive("abs(x - theta)", "Normal(0, 1)").variance == sp.pi / 2
        derivation_finished.set()
    assert float(future.result()) == pytest.approx(3.75**-0.5)
