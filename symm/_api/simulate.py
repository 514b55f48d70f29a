"""`Derivation.simulate`, and its results."""

import numbers
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from symm._api.validation import resolve_seed, validate_integer
from symm._asymptotics.result import Asymptotics
from symm._estimation.simulation.agreement import is_consistent_with_limit
from symm._estimation.simulation.replicates import plan_simulation, run_replicates
from symm._estimation.simulation.summary import ReplicateSummary
from symm._numerics.numpy_eval import Array
from symm._report.blocks import Paragraph, Part, Table
from symm._report.document import Document, Printable
from symm._report.plots import plot_histograms
from symm.errors import ModelError

AGREEMENT_TEST_LEVEL = 1e-4  # the family-wise level of the tests behind `agrees`
MAX_ROW_COUNT = 10**7
MAX_REPLICATE_COUNT = 10**7
MAX_DRAW_COUNT = 10**11


def simulate_asymptotics(
    asymptotics: Asymptotics, n: Any, reps: Any, seed: Any, n_jobs: Any
) -> Simulation | Simulations:
    """Validate the arguments of `Derivation.simulate`, and run one simulation for each sample size in `n`."""
    is_sequence = np.ndim(n) > 0
    row_counts = [validate_integer(size, "n", 2, MAX_ROW_COUNT) for size in (n if is_sequence else [n])]
    replicate_count = validate_integer(reps, "reps", 10, MAX_REPLICATE_COUNT)
    if not row_counts:
        raise ModelError("`n` is empty. Give at least one sample size.")
    if (draw_count := sum(row_counts) * replicate_count) > MAX_DRAW_COUNT:
        raise ModelError(f"`n` × `reps` must be at most {MAX_DRAW_COUNT:.0e}, not {draw_count:.3g}.")
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise ModelError(f"`n_jobs` must be a number of processes, or -1 for all cores, not {n_jobs!r}.")
    seed = resolve_seed(seed)
    plan = plan_simulation(asymptotics)
    simulations = []
    for row_count in row_counts:
        replicates = run_replicates(plan, row_count, replicate_count, seed, int(n_jobs))
        simulations.append(Simulation(row_count, seed, ReplicateSummary(plan, row_count, replicates)))
    return Simulations(tuple(simulations)) if is_sequence else simulations[0]


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Printable):
    """Repeated fits compared with the derived limit, as `Derivation.simulate` returns them.

    The statistics are numbers for one parameter, and arrays for several. The bias and the variance omit failed fits.

    Attributes
    ----------
    n : int
        The sample size.
    seed : int
        The seed that reproduces the simulation, also if none was given.

    Examples
    --------
    >>> import symm
    >>> simulation = symm.derive("(x - theta)^2", "Normal(0, 2)").simulate(n=50, reps=1000, seed=0)
    >>> simulation.derived, simulation.failed, simulation.agrees
    (4.0, 0, True)
    """

    n: int
    seed: Any
    _summary: ReplicateSummary

    @property
    def estimates(self) -> Array:
        """The estimates, with a row for each replicate, which is nan if its fit has failed."""
        estimates = self._summary.replicates.estimates
        return estimates[:, 0] if estimates.shape[1] == 1 else estimates

    @property
    def failed(self) -> int:
        """The number of replicates whose fit has failed."""
        return self._summary.failure_count

    @property
    def derived(self) -> Any:
        """The derived asymptotic variance."""
        return _unwrap_scalar(self._summary.plan.variance)

    @property
    def variance(self) -> Any:
        """The sample variance of √n θ̂."""
        return _unwrap_scalar(self._summary.covariance.value)

    @property
    def variance_error(self) -> Any:
        """The Monte Carlo standard error of `variance`."""
        return _unwrap_scalar(self._summary.covariance.standard_error)

    @property
    def bias(self) -> Any:
        """The mean of θ̂ − θ₀."""
        return _unwrap_scalar(self._summary.bias.value)

    @property
    def bias_error(self) -> Any:
        """The Monte Carlo standard error of `bias`."""
        return _unwrap_scalar(self._summary.bias.standard_error)

    @property
    def coverage(self) -> Any:
        """The fraction of fits whose own 95% interval contains θ₀. A fit without an interval does not cover."""
        return _unwrap_scalar(self._summary.coverage.value)

    @property
    def coverage_error(self) -> Any:
        """The Monte Carlo standard error of `coverage`."""
        return _unwrap_scalar(self._summary.coverage.standard_error)

    @property
    def remainder(self) -> Any:
        """The root mean square of the error of the linear expansion, relative to the limit's standard deviation."""
        return _unwrap_scalar(self._summary.relative_remainder)

    @property
    def agrees(self) -> bool:
        """Whether the mean and the variance match the limit law; or the quartiles, if ψ has no fourth moment."""
        return is_consistent_with_limit(self._summary, AGREEMENT_TEST_LEVEL)

    def plot(self) -> Any:
        """Plot the histogram of √n(θ̂ − θ₀) against the density of the derived limit.

        Returns
        -------
        matplotlib.figure.Figure
            A figure with one panel for each parameter.

        Examples
        --------
        >>> import symm
        >>> len(symm.derive("(x - theta)^2", "Normal(0, 1)").simulate(n=20, reps=100, seed=0).plot().axes)
        1
        """
        return _plot_simulations([self])

    @override
    def _build_document(self) -> Document:
        return _build_simulation_document([self])


@dataclass(frozen=True, repr=False, eq=False)
class Simulations(Printable, Sequence[Simulation]):
    """A sequence with one `Simulation` for each sample size.

    Examples
    --------
    >>> import symm
    >>> simulations = symm.derive("(x - theta)^2", "Normal(0, 1)").simulate(n=[10, 50], reps=100, seed=0)
    >>> [simulation.n for simulation in simulations], simulations.agrees
    ([10, 50], True)
    """

    _simulations: tuple[Simulation, ...]

    @override
    def __getitem__(self, index: Any) -> Any:
        return self._simulations[index]

    @override
    def __len__(self) -> int:
        return len(self._simulations)

    @property
    def agrees(self) -> bool:
        """Whether the simulation with the largest sample size agrees with the limit law."""
        return max(self._simulations, key=lambda simulation: simulation.n).agrees

    def plot(self) -> Any:
        """Plot the histogram of √n(θ̂ − θ₀) for each sample size against the density of the derived limit.

        Returns
        -------
        matplotlib.figure.Figure
            A figure with one panel for each parameter.

        Examples
        --------
        >>> import symm
        >>> len(symm.derive("(x - theta)^2", "Normal(0, 1)").simulate(n=[10, 20], reps=100, seed=0).plot().axes)
        1
        """
        return _plot_simulations(self._simulations)

    @override
    def _build_document(self) -> Document:
        return _build_simulation_document(self._simulations)


def _unwrap_scalar(values: Array) -> Any:
    return values.item() if values.size == 1 else values


def _plot_simulations(simulations: Sequence[Simulation]) -> Any:
    plan = simulations[0]._summary.plan
    errors_by_size = [(simulation.n, simulation._summary.scaled_errors) for simulation in simulations]
    return plot_histograms(errors_by_size, plan.variance, plan.labels)


def _build_simulation_document(simulations: Sequence[Simulation]) -> Document:
    header = ["$n$", "", "Bias", "Variance", "Derived", "Coverage", "Remainder"]
    rows = [row for simulation in simulations for row in _iter_table_rows(simulation._summary)]
    verdicts = " ".join(map(_describe_agreement, simulations))
    note = " The variance is that of $√n$ times the estimate; $±$ gives one Monte Carlo error."
    return Document([Paragraph("Simulation", [verdicts, note]), Table([header, *rows])])


def _describe_agreement(simulation: Simulation) -> str:
    summary = simulation._summary
    relation = "agree with" if simulation.agrees else "differ from"
    method = " by their quartiles, as $ψ$ has no fourth moment" if summary.plan.has_heavy_tails else ""
    text = f"At $n = {simulation.n}$ the {summary.replicate_count} estimates {relation} the derived limit{method}."
    if simulation.failed:
        text += f" {simulation.failed} fits failed, and are left out of the bias and the variance."
    return text


def _iter_table_rows(summary: ReplicateSummary) -> Iterator[list[Part]]:
    bias, covariance, coverage = summary.bias, summary.covariance, summary.coverage
    remainder = summary.relative_remainder
    for j, label in enumerate(summary.plan.labels):
        yield [
            str(summary.row_count),
            label,
            _format_with_error(bias.value[j], bias.standard_error[j]),
            _format_with_error(covariance.value[j, j], covariance.standard_error[j, j]),
            float(f"{summary.plan.variance[j, j]:.4g}"),
            _format_with_error(coverage.value[j], coverage.standard_error[j]),
            float(f"{remainder[j]:.2g}"),
        ]


def _format_with_error(value: float, error: float) -> str:
    """Return `value` ± `error`, rounded to two significant digits of `error`."""
    if not 0 < error < np.inf:
        return f"${value:.4g}$"
    decimal_count = 1 - int(np.floor(np.log10(error)))
    if not -4 < decimal_count < 7:  # too long in fixed notation
        return f"{value:.3e} ± {error:.1e}"
    decimal_count = max(decimal_count, 0)
    return f"${value:.{decimal_count}f} ± {error:.{decimal_count}f}$".replace("-", "−")
