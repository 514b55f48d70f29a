"""`paths`: simulation of the empirical process √n(Pₙ − P)g over a class with one parameter."""

from dataclasses import dataclass
from typing import Any, override

import numpy as np
import sympy as sp
from sympy import Expr
lazy from scipy import special, stats

from symm._algebra.polynomials import match_linear
from symm._api.simulate import AGREEMENT_TEST_LEVEL
from symm._api.validation import resolve_seed, validate_integer
from symm._asymptotics.extrema import find_symbol_range
from symm._asymptotics.vc_classes import Positive, to_sign_formula
from symm._core.branch import find_switches, to_branch_form
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols, has_any_symbol
from symm._distributions.model import Model
from symm._estimation.simulation.sampling import draw_sample
from symm._estimation.tables.sample import iter_row_blocks
from symm._integration.engine import ExpectationEngine
from symm._integration.expectation import evaluate_by_cases
from symm._integration.model_validation import validate_model
from symm._notation.reader import Reader
from symm._numerics.numpy_eval import QUADRATURE_STEP, Array, evaluate_array
from symm._problem.model_input import read_model
from symm._report.blocks import Paragraph, Part, Table
from symm._report.document import Document, Printable
from symm._report.plots import create_panels, format_plot_label
from symm.empirical._indexed_class import IndexedClass, read_indexed_class
from symm.errors import ModelError

MAX_DRAW_COUNT = 10**7  # observations × replicates
MAX_REPLICATE_COUNT = 10**5

GRID_SIZE = 201
GRID_QUANTILE_LEVELS = (0.001, 0.999)  # of the data, in place of infinite bounds on the parameter
GRID_QUADRATURE_STEP = 1 / 16
SAMPLE_QUADRATURE_STEP = 1 / 8  # coarser, because the mean is evaluated at every observation

PLOTTED_PATH_COUNT = 8
HISTOGRAM_BIN_COUNT = 30

_AGREEMENT_PHRASES = frozendict({True: "They agree with", False: "They differ from", None: "Only half-lines have"})


@run_in_context
def paths(
    member: Any, param: Any, model: Any, n: int = 200, reps: int = 1000, seed: int | None = None, *, assume: Any = ()
) -> Paths:
    """Simulate the empirical process over a class with one parameter.

    Parameters
    ----------
    member : str, condition or sympy.Expr
        A set or function of the class.
    param : str or sympy.Symbol
        The parameter that indexes the class.
    model : str, sympy.stats variable or frozen scipy.stats law
        The law of one observation, with numeric constants.
    n : int, default 200
        The sample size.
    reps : int, default 1000
        The number of paths.
    seed : int, optional
        The seed of the random number generator.
    assume : str, condition or sequence of these, optional
        The range of the parameter. By default the grid covers the range of the data.

    Returns
    -------
    Paths
        The paths on a grid, and their suprema.

    Raises
    ------
    ModelError
        If there are several parameters, a symbol has no value, or `n` × `reps` exceeds 10⁷.

    Examples
    --------
    >>> import symm
    >>> symm.empirical.paths("x <= t", "t", "Normal(0, 1)", n=50, reps=100, seed=0).values.shape
    (100, 201)
    """
    n = validate_integer(n, "n", 1, MAX_DRAW_COUNT)
    reps = validate_integer(reps, "reps", 1, MAX_REPLICATE_COUNT)
    reader = Reader()
    law = read_model(model, reader)
    indexed_class = read_indexed_class(member, param, assume, reader)
    _check_can_simulate(indexed_class, law)
    if n * reps > MAX_DRAW_COUNT:
        raise ModelError(f"`n` × `reps` must be at most {MAX_DRAW_COUNT:.0e}, not {n} × {reps}.")
    return _simulate_paths(indexed_class, law, n, reps, seed)


def _check_can_simulate(indexed_class: IndexedClass, model: Model) -> None:
    """Raise `ModelError` unless the class has one parameter and `model` determines all its other symbols."""
    if len(indexed_class.params) > 1:
        raise ModelError(f"`param` must be one parameter, not {indexed_class.params}.")
    if model.unspecified_laws:
        raise ModelError("`model` has an unspecified law, which cannot be sampled. Use a named law.")
    if constants := [*model.constants, *(symbol for symbol in indexed_class.variables if symbol not in model.names)]:
        raise ModelError(f"The constant {constants[0]} has no value. Replace it with a number.")


def _simulate_paths(indexed_class: IndexedClass, model: Model, n: int, reps: int, seed: int | None) -> Paths:
    """Return `reps` paths of the process, each from `n` observations of `model`."""
    (t,) = indexed_class.params
    g = indexed_class.function
    facts = validate_model(model, indexed_class.facts.facts)
    mean = evaluate_by_cases(lambda case_facts: ExpectationEngine(model, case_facts).compute_mean(g), facts)
    mean = to_branch_form(mean)
    data = draw_sample(model, np.random.default_rng(resolve_seed(seed)), (reps, n))

    lower, upper, _ = find_symbol_range(t, facts)
    bounds = np.array([float(lower), float(upper)])
    statistic = _match_half_lines(indexed_class, model)
    if statistic is None:
        observations = data[indexed_class.variables[-1]]
    else:
        observations = np.broadcast_to(evaluate_array(statistic, data), (reps, n))
    grid = _build_grid(bounds, observations)
    true_means = np.broadcast_to(evaluate_array(mean, {t: grid, QUADRATURE_STEP: GRID_QUADRATURE_STEP}), GRID_SIZE)

    has_all_half_lines = statistic is not None and not np.isfinite(bounds).any()
    if has_all_half_lines:
        empirical_cdf = _compute_empirical_cdf(observations, grid)
        sample_means = empirical_cdf if true_means[-1] > true_means[0] else 1 - empirical_cdf
        values = np.sqrt(n) * (sample_means - true_means)
        # Over all half-lines, the supremum is attained at an observation.
        probabilities = evaluate_array(mean, {t: observations, QUADRATURE_STEP: SAMPLE_QUADRATURE_STEP})
        supremum = _compute_kolmogorov_statistic(probabilities)
    else:
        values = np.sqrt(n) * (_compute_sample_means(g, data, t, grid) - true_means)
        supremum = np.abs(values).max(axis=1)
    return Paths(grid, values, supremum, n, t, has_all_half_lines)


def _match_half_lines(indexed_class: IndexedClass, model: Model) -> Expr | None:
    """Return h if the class consists of the half-lines of a continuous statistic h(x), and otherwise None."""
    if not indexed_class.is_set_class or model.has_atoms or len(find_switches(indexed_class.function)) != 1:
        return None
    comparisons = to_sign_formula(indexed_class.member, indexed_class.params).atoms(Positive)
    if len(comparisons) != 1 or not (linear := match_linear(comparisons.pop().args[0], indexed_class.params[0])):
        return None
    intercept, slope = linear
    if get_free_symbols(slope) or not has_any_symbol(intercept, model.names):
        return None
    return -intercept / slope


def _build_grid(bounds: Array, observations: Array) -> Array:
    """Return the midpoints of equal cells between `bounds`. A quantile of `observations` replaces an infinite one."""
    lower, upper = np.where(np.isfinite(bounds), bounds, np.quantile(observations, GRID_QUANTILE_LEVELS))
    if upper <= lower:
        upper = lower + 1
    return np.linspace(lower, upper, 2 * GRID_SIZE + 1)[1::2]


def _compute_empirical_cdf(observations: Array, grid: Array) -> Array:
    """Return the empirical distribution function of each row of `observations` on `grid`."""
    reps, n = observations.shape
    bin_count = len(grid) + 1
    bin_indices = np.searchsorted(grid, observations) + bin_count * np.arange(reps)[:, None]
    counts = np.bincount(bin_indices.ravel(), minlength=reps * bin_count).reshape(reps, bin_count)
    return counts.cumsum(axis=1)[:, :-1] / n


def _compute_kolmogorov_statistic(probabilities: Array) -> Array:
    """Return √n times the Kolmogorov distance of each row of `probabilities` from the uniform law."""
    n = probabilities.shape[1]
    distances = np.abs(np.sort(probabilities, axis=1) - (np.arange(n) + 0.5) / n)
    return np.sqrt(n) * (distances.max(axis=1) + 0.5 / n)


def _compute_sample_means(g: Expr, data: dict[sp.Symbol, Array], t: sp.Symbol, grid: Array) -> Array:
    """Return the mean of `g` over each replicate in `data`, at each value of `t` on `grid`."""
    reps, n = next(iter(data.values())).shape
    means = np.empty((reps, len(grid)))
    for rows in iter_row_blocks(n, reps, 1):
        block = {symbol: column[rows] for symbol, column in data.items()}
        for index, value in enumerate(grid):
            means[rows, index] = evaluate_array(g, block | {t: value}).mean(axis=-1)
    return means


@dataclass(frozen=True, repr=False, eq=False)
class Paths(Printable):
    """Simulated paths of an empirical process.

    Attributes
    ----------
    grid : numpy.ndarray
        The values of the parameter.
    values : numpy.ndarray
        The process on `grid`, with one row for each path.
    supremum : numpy.ndarray
        The largest absolute value of each path. It is exact for the class of all half-lines, and otherwise the
        maximum over `grid`.
    n : int
        The sample size.
    """

    grid: Array
    values: Array
    supremum: Array
    n: int
    _param: sp.Symbol
    _has_all_half_lines: bool

    @property
    def agrees(self) -> bool | None:
        """Whether the suprema follow Kolmogorov's law for this `n`, or None unless the class is all half-lines."""
        if not self._has_all_half_lines:
            return None
        levels = np.linspace(0.02, 0.98, 25)
        distances = np.linspace(0.25, 2, 176) / np.sqrt(self.n)  # the nodes at which the exact cdf is inverted
        quantiles = np.sqrt(self.n) * np.interp(levels, stats.kstwo(self.n).cdf(distances), distances)
        max_deviation = np.abs((self.supremum[:, None] <= quantiles).mean(axis=0) - levels).max()
        return bool(stats.kstwobign.sf(max_deviation * np.sqrt(len(self.supremum))) > AGREEMENT_TEST_LEVEL)

    def plot(self) -> Any:
        """Plot the first paths and a histogram of the suprema.

        Returns
        -------
        matplotlib.figure.Figure
            Two panels. For all half-lines, the histogram is shown with the density of Kolmogorov's law.

        Examples
        --------
        >>> import symm
        >>> len(symm.empirical.paths("x <= t", "t", "Normal(0, 1)", n=50, reps=100, seed=0).plot().axes)
        2
        """
        figure, (path_axes, histogram_axes) = create_panels(2, 4.2)
        path_axes.plot(self.grid, self.values[:PLOTTED_PATH_COUNT].T, linewidth=0.8)
        path_axes.set(xlabel=format_plot_label(self._param), ylabel="√n (Pₙ − P) g")
        histogram_axes.hist(self.supremum, HISTOGRAM_BIN_COUNT, density=True, alpha=0.6, label=f"n = {self.n}")
        histogram_axes.set(xlabel="supremum of the modulus", ylabel="density")
        if self._has_all_half_lines:
            grid = np.linspace(0, 2.2, 221)
            histogram_axes.plot(grid, stats.kstwobign.pdf(grid), color="black", label="Kolmogorov's law")
        histogram_axes.legend(frameon=False)
        return figure

    @override
    def _build_document(self) -> Document:
        levels = np.array([0.5, 0.9, 0.95, 0.99])
        quantiles_by_label: dict[str, Array] = {"Simulated": np.quantile(self.supremum, levels)}
        if self._has_all_half_lines:
            quantiles_by_label["Kolmogorov's limit"] = special.kolmogi(1 - levels)
        rows: list[list[Part]] = [["Quantile", *map(float, levels)]]
        rows += [[label, *(f"${q:.2f}$" for q in quantiles)] for label, quantiles in quantiles_by_label.items()]
        text = (
            f"The suprema of {len(self.supremum)} paths at $n = {self.n}$. "
            f"{_AGREEMENT_PHRASES[self.agrees]} Kolmogorov's law."
        )
        return Document([Paragraph("Empirical process", [text]), Table(rows)])
