"""Matplotlib figures. Matplotlib is an optional dependency, in the extra `plot`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr
lazy from matplotlib import pyplot

from symm._asymptotics.result import Asymptotics
from symm._core.branch import to_branch_form
from symm._core.matrices import list_entries
from symm._numerics.numpy_eval import Array, evaluate_accurately
from symm._numerics.special_functions import phi
from symm._problem.criteria import Loss
from symm._problem.likelihood import build_marginal_density
from symm._problem.problem import Problem, get_user_parameter
from symm._report.printers.text import format_text
from symm.errors import ModelError, SymmError

_MAX_COLUMN_COUNT = 4
_PANEL_HEIGHT = 3  # in inches
_DENSITY_COLOR = "0.88"
_GRID_POINT_COUNT = 801
_DENSITY_BIN_COUNT = 60

# An increment of a curve is a jump if it exceeds these multiples of its neighbours and of the curve's range.
_JUMP_TO_NEIGHBOR_RATIO = 20
_JUMP_TO_RANGE_RATIO = 0.02

_ERROR_BIN_COUNT = 45
_ERROR_RANGE = 4.5  # in standard deviations, on each side of 0


def create_panels(panel_count: int, panel_width: float = 3.4) -> tuple[Any, list[Any]]:
    """Return a new figure and its `panel_count` axes, each `panel_width` inches wide."""
    try:
        create_subplots = pyplot.subplots  # resolves the lazy import
    except ImportError:
        raise SymmError("Plots need Matplotlib: install symm with its extra, as in pip install '.[plot]'.") from None
    column_count = min(panel_count, _MAX_COLUMN_COUNT)
    row_count = math.ceil(panel_count / column_count)
    figure, axes = create_subplots(row_count, column_count, squeeze=False, layout="constrained")
    figure.set_size_inches(panel_width * column_count, _PANEL_HEIGHT * row_count)
    panels = list(axes.flat)
    for unused_panel in panels[panel_count:]:
        unused_panel.set_visible(False)
    return figure, panels[:panel_count]


def format_plot_label(expr: Any) -> str:
    """Return `expr` as text with each $ escaped, which Matplotlib would read as the start of mathematics."""
    return format_text(expr).replace("$", r"\$")


class _PanelContent(NamedTuple):
    title: str
    curves: Sequence[Expr]
    labels: Sequence[Expr]  # one for each curve, if there are several


def plot_derivation(asymptotics: Asymptotics, sample: Array, variable: sp.Symbol) -> Any:
    """Plot the loss, ψ and the influence function against `variable`, over the range of a `sample` of it."""
    is_discrete = bool((sample == np.round(sample)).all())
    grid = _build_grid(sample, is_discrete)
    contents = list(_iter_panel_contents(asymptotics))
    figure, panels = create_panels(len(contents))
    density = _evaluate_density(asymptotics.problem, variable, grid)
    for panel, (title, curves, labels) in zip(panels, contents, strict=True):
        background = panel.twinx()
        if density is None:
            background.hist(sample, _DENSITY_BIN_COUNT, (grid[0], grid[-1]), density=True, color=_DENSITY_COLOR)
        elif is_discrete:
            background.bar(grid, density, color=_DENSITY_COLOR)
        else:
            background.fill_between(grid, density, color=_DENSITY_COLOR, linewidth=0)
        background.set(yticks=[], ylim=(0, None))
        panel.set(zorder=1, facecolor="none", title=title, xlabel=format_plot_label(variable))
        ordinates = [evaluate_accurately(_substitute_theta0(curve, asymptotics), {variable: grid}) for curve in curves]
        _draw_curves(panel, grid, ordinates, labels, is_discrete)
    return figure


def _iter_panel_contents(asymptotics: Asymptotics) -> Iterator[_PanelContent]:
    criterion = asymptotics.problem.criterion
    params = [get_user_parameter(param) for param in criterion.params]
    if criterion.is_rowwise:
        if isinstance(criterion, Loss):
            yield _PanelContent("Loss at θ₀", [criterion.loss], [])
        yield _PanelContent("ψ at θ₀", criterion.psi, params)
    targets = list_entries(asymptotics.display_target) if asymptotics.target else params
    yield _PanelContent("Influence function", list_entries(asymptotics.influence), targets)


def _substitute_theta0(expr: Expr, asymptotics: Asymptotics) -> Expr:
    """Return `expr` in branch form, with the numeric value of θ₀ for the parameters."""
    unknowns = asymptotics.unknowns
    theta0 = {param: value.xreplace(unknowns) for param, value in asymptotics.cases[0].identification.values.items()}
    return to_branch_form(expr).xreplace(theta0).xreplace(unknowns)


def _build_grid(sample: Array, is_discrete: bool) -> Array:
    """Return abscissae that cover the central 98% of `sample`, with a margin."""
    lower, upper = np.quantile(sample, [0.01, 0.99])
    if is_discrete:
        return np.arange(lower, upper + 2)
    span = upper - lower
    has_left_tail = sample.min() < lower - span / 20  # otherwise a margin would leave the support
    start = lower - span / 4 if has_left_tail else lower
    return np.linspace(start, upper + span / 4, _GRID_POINT_COUNT)


def _evaluate_density(problem: Problem, variable: sp.Symbol, grid: Array) -> Array | None:
    """Return the marginal density of `variable` on `grid`, or None if it has no formula."""
    try:
        density = build_marginal_density(problem.observation, variable, problem.facts)
        return np.nan_to_num(evaluate_accurately(density, {variable: grid}), posinf=0)
    except ModelError:
        return None


def _draw_curves(panel: Any, grid: Array, curves: Sequence[Array], labels: Sequence[Expr], is_discrete: bool) -> None:
    has_legend = len(curves) > 1
    panel.axhline(0, color="0.6", linewidth=0.6)
    for index, values in enumerate(curves):
        label = format_plot_label(labels[index]) if has_legend else None
        if is_discrete:
            panel.plot(grid, values, "o", label=label)
        else:
            panel.plot(grid, _mask_jumps(values), "-", label=label)
    if has_legend:
        panel.legend(frameon=False)


def _mask_jumps(values: Array) -> Array:
    """Return `values` with nan after each jump, so that no vertical line is drawn there."""
    increments = np.abs(np.diff(values, prepend=values[0]))
    neighbor_increments = np.maximum(np.roll(increments, 1), np.roll(increments, -1))
    is_isolated = increments > _JUMP_TO_NEIGHBOR_RATIO * neighbor_increments
    is_visible = increments > _JUMP_TO_RANGE_RATIO * np.ptp(values[np.isfinite(values)])
    return np.where(is_isolated & is_visible, np.nan, values)


def plot_histograms(runs: Sequence[tuple[int, Array]], variance: Array, params: Sequence[Expr]) -> Any:
    """Plot the scaled errors of each of `params` against the normal law with the covariance matrix `variance`.

    Each of `runs` is a sample size, and an array of errors with a row for each replicate.
    """
    figure, panels = create_panels(len(params), 4.2)
    is_single_run = len(runs) == 1
    for index, panel in enumerate(panels):
        sd = np.sqrt(variance[index, index])
        edges = np.linspace(-_ERROR_RANGE * sd, _ERROR_RANGE * sd, _ERROR_BIN_COUNT + 1)
        for sample_size, errors in runs:
            counts, _ = np.histogram(errors[:, index], edges)
            density = counts / len(errors) / (edges[1] - edges[0])  # errors outside the range count in the total
            panel.stairs(
                density, edges, fill=is_single_run, alpha=0.6 if is_single_run else 1, label=f"n = {sample_size}"
            )
        grid = np.linspace(edges[0], edges[-1], 300)
        panel.plot(grid, phi.evaluate_numpy(grid / sd) / sd, color="black", label="derived limit")
        panel.set(xlabel=f"√n × error in {format_plot_label(params[index])}", ylabel="density")
    panels[0].legend(frameon=False, fontsize="small")
    return figure


def plot_curves(
    grid: Array, curves: Mapping[str, Array], x_label: str, y_label: str, points: tuple[Array, Array] | None = None
) -> Any:
    """Plot `curves`, which maps a label to its values on `grid`, over a scatter plot of `points` = (x, y)."""
    figure, (panel,) = create_panels(1, 5)
    if points:
        panel.plot(*points, ".", color="0.65", markersize=3)
    for label, values in curves.items():
        panel.plot(grid, values, label=label)
    panel.set(xlabel=x_label, ylabel=y_label)
    if len(curves) > 1:
        panel.legend(frameon=False)
    return figure
