"""The state of one public call."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps

from symm._core.evidence import Evidence
from symm._core.signals import ControlFlowSignal
from symm.errors import ModelError


@dataclass
class Context:
    """What all layers of one call share. A nested public call has a context of its own."""

    remaining_effort: float = 0  # seconds that SymPy's integrator may still use
    evidence: list[Evidence] = field(default_factory=list)  # for the decisions that were not proved


_CURRENT_CONTEXT: ContextVar[Context | None] = ContextVar("symm_context", default=None)

# SymPy's constructors evaluate numbers inside `mpmath.workprec`, which saves and restores a process-wide precision.
# Two threads that interleave there compute at each other's precision and can leave `mpmath.mp.prec` at 2 bits.
_SYMPY_MUTEX = threading.RLock()


def get_context() -> Context:
    """Return the context of the current public call, or an empty one outside any call."""
    return _CURRENT_CONTEXT.get() or Context()


@contextmanager
def enter_context(effort: float = 0) -> Iterator[None]:
    """Run a block in a new context with `effort` seconds, and convert an unhandled signal to `ModelError`."""
    with _SYMPY_MUTEX if _CURRENT_CONTEXT.get() is None else nullcontext(), _CURRENT_CONTEXT.set(Context(effort)):
        try:
            yield
        except ControlFlowSignal as signal:
            raise ModelError(signal.message) from None


def run_in_context[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Decorate an entry point of the symbolic layers, so that each call runs in `enter_context()`."""

    @wraps(function)
    def call_function(*args: P.args, **kwargs: P.kwargs) -> T:
        with enter_context():
            return function(*args, **kwargs)

    return call_function


@contextmanager
def yield_to_other_threads() -> Iterator[None]:
    """Let other threads run symbolic work during a block that calls no SymPy. Requires an active context."""
    _SYMPY_MUTEX.release()
    try:
        yield
    finally:
        _SYMPY_MUTEX.acquire()
