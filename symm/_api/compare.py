"""`compare`: a table of estimators against models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, override

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symm._api.derivation import Derivation
from symm._api.derive import derive
from symm._api.efficiency import efficiency, select_marginal
from symm._asymptotics.efficiency import DifferentTargetsError
from symm._core.arguments import to_list
from symm._core.traversal import count_operations, has_integral_or_sum
from symm._numerics.implicit_root import ImplicitRoot
from symm._report.blocks import Block, Paragraph, Part, Table, Verbatim
from symm._report.document import Document, Printable
from symm.errors import IrregularError, ModelError

# In characters. In a table wider than `MAX_TABLE_WIDTH`, labels wider than `MAX_LABEL_WIDTH` move to a legend.
MAX_TABLE_WIDTH = 80
MAX_LABEL_WIDTH = 30
COLUMN_PADDING = 3

MAX_EXACT_OPERATION_COUNT = 8  # a longer number is shown rounded
DEFAULT_DECIMAL_COUNT = 4
MAX_FIXED_POINT_VALUE = 1e7

type Outcome = Derivation | IrregularError


class Cell(NamedTuple):
    """An entry of the table. `value` is nan if there is a `reason`, and ∞ for an infinite variance."""

    value: Expr
    reason: str = ""


def compare(
    criteria: Any,
    models: Any,
    *,
    reference: Any = None,
    component: Any = None,
    standardize: bool = False,
    params: Any = None,
    assume: Any = (),
    digits: int | None = None,
) -> Comparison:
    """Tabulate the asymptotic variances, or the relative efficiencies, of estimators under several models.

    Parameters
    ----------
    criteria : sequence or mapping
        The rows, optionally by label. Each is a criterion, or a `Derivation`, which keeps the values from its `at`.
    models : sequence or mapping
        The columns, optionally by label.
    reference : label, criterion or int, optional
        One of `criteria`. If given, the cells are efficiencies relative to it.
    component, standardize
        As for `efficiency`.
    params, assume
        As for `derive`.
    digits : int, optional
        The number of decimals to show. By default short numbers are shown exactly.

    Returns
    -------
    Comparison
        The table. An irregular problem gives a cell with its reason, not an error.

    Raises
    ------
    ModelError
        If `criteria` or `models` is empty, or `reference` is not one of `criteria`.

    Examples
    --------
    >>> import symm
    >>> table = symm.compare({"mean": "(x - theta)^2", "median": "abs(x - theta)"}, ["Normal(0, 1)", "Cauchy(0, 1)"])
    >>> table.values.tolist()
    [[1, oo], [pi/2, pi**2/4]]
    """
    criteria = _to_labeled_items(criteria, "criteria")
    models = _to_labeled_items(models, "models")
    reference_label = None if reference is None else _find_reference_label(reference, criteria)
    options = {"component": component, "standardize": standardize}
    cells = {}
    mixed_target_models = []
    for column, model in models.items():
        outcomes = {row: _try_derive(criterion, model, params, assume) for row, criterion in criteria.items()}
        for row, outcome in outcomes.items():
            if reference_label is None:
                cells[row, column] = _compute_variance_cell(outcome, **options)
            else:
                cells[row, column] = _compute_efficiency_cell(outcome, outcomes[reference_label], **options)
        if reference_label is None and _has_different_targets(list(outcomes.values()), **options):
            mixed_target_models.append(column)
    return Comparison(
        tuple(criteria), tuple(models), cells, reference_label, standardize, tuple(mixed_target_models), digits
    )


def _to_labeled_items(items: Any, name: str) -> dict[Any, Any]:
    """Return the argument `name` by label. In a sequence, a formula is its own label and other items are numbered."""
    if not isinstance(items, Mapping):
        numbered_items = enumerate(to_list(items), 1)
        items = {item if isinstance(item, str | Expr) else f"({number})": item for number, item in numbered_items}
    if not items:
        raise ModelError(f"`{name}` is empty. Give at least one criterion and one model.")
    return dict(items)


def _find_reference_label(reference: Any, criteria: dict[Any, Any]) -> Any:
    """Return the label of the first row whose label, criterion or index equals `reference`."""
    for index, (label, criterion) in enumerate(criteria.items()):
        if reference in (label, criterion, index):
            return label
    raise ModelError(f"`reference` must be one of the criteria ({', '.join(map(str, criteria))}), not {reference!r}.")


def _try_derive(criterion: Any, model: Any, params: Any, assume: Any) -> Outcome:
    try:
        if isinstance(criterion, Derivation):
            return criterion.under(model)
        return derive(criterion, model, params, assume=assume)
    except IrregularError as error:
        return error


def _compute_variance_cell(outcome: Outcome, component: Any, standardize: bool) -> Cell:
    if isinstance(outcome, IrregularError):
        return Cell(sp.oo) if outcome.reason == "infinite-variance" else Cell(sp.nan, outcome.reason)
    marginal = select_marginal(outcome, component)
    if standardize and marginal.theta0 == 0:
        return Cell(sp.nan, "limit 0")
    variance = marginal.variance / marginal.theta0**2 if standardize else marginal.variance
    return Cell(marginal.asymptotics.to_user_symbols(variance))


def _compute_efficiency_cell(outcome: Outcome, reference: Outcome, **options: Any) -> Cell:
    """Return the efficiency of `outcome` relative to `reference`. It is 0 or ∞ if exactly one variance is infinite."""
    if isinstance(outcome, Derivation) and isinstance(reference, Derivation):
        try:
            return Cell(S.One if outcome is reference else efficiency(outcome, reference, **options))
        except DifferentTargetsError:
            return Cell(sp.nan, "other target")
    cell = _compute_variance_cell(outcome, **options)
    reference_cell = _compute_variance_cell(reference, **options)
    if reason := cell.reason or reference_cell.reason:
        return Cell(sp.nan, reason)
    if cell.value == reference_cell.value:
        return Cell(sp.nan, "infinite-variance")
    return Cell(sp.oo if reference_cell.value is sp.oo else S.Zero)


def _has_different_targets(outcomes: Sequence[Outcome], **options: Any) -> bool:
    """Return whether some regular estimator is not proved to have the limit of the first."""
    derivations = [outcome for outcome in outcomes if isinstance(outcome, Derivation)]
    return any(_compute_efficiency_cell(other, derivations[0], **options).reason for other in derivations[1:])


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Printable):
    """A table of variances or efficiencies.

    ``table[criterion, model]``, by label or by index, is the exact value of a cell. Long numbers are printed rounded.

    Attributes
    ----------
    criteria : tuple
        The labels of the rows.
    models : tuple
        The labels of the columns.
    """

    criteria: tuple[Any, ...]
    models: tuple[Any, ...]
    _cells: dict[tuple[Any, Any], Cell]
    _reference_label: Any
    _is_standardized: bool
    _mixed_target_models: tuple[Any, ...]  # the columns in which the estimators may have different limits
    _digits: int | None

    def __getitem__(self, key: tuple[Any, Any]) -> Expr:
        row, column = key
        return self._cells[_resolve_label(row, self.criteria), _resolve_label(column, self.models)].value

    @property
    def values(self) -> sp.ImmutableMatrix:
        """The exact values of all cells."""
        return sp.ImmutableMatrix([[self._cells[row, column].value for column in self.models] for row in self.criteria])

    @property
    def reasons(self) -> dict[tuple[Any, Any], str]:
        """The reason for each cell that is nan, by its row and column labels."""
        return {key: cell.reason for key, cell in self._cells.items() if cell.reason}

    def rounded(self, digits: int = 3) -> Comparison:
        """Return a copy that prints its numbers rounded.

        Parameters
        ----------
        digits : int, default 3
            The number of decimals.

        Returns
        -------
        Comparison
            A table with the same exact values.

        Examples
        --------
        >>> import symm
        >>> symm.compare({"median": "abs(x - theta)"}, ["N(0, 1)"]).rounded(2)
        Comparison. The asymptotic variance of each estimator under each law.
                N(0, 1)
        median     1.57
        """
        return replace(self, _digits=digits)

    def _build_caption(self) -> list[Part]:
        caption: list[Part]
        if self._reference_label is None:
            caption = ["The asymptotic variance of each estimator under each law."]
        else:
            reference = _format_label(self._reference_label)
            caption = ["The efficiency of each estimator relative to ", reference, ": above 1, it is the better."]
        if self._is_standardized:
            caption.append(" Each variance is divided by its squared limit.")
        for model in self._mixed_target_models:
            caption += [" Under ", _format_label(model), " the estimators may have different limits."]
        return caption

    @override
    def _build_document(self) -> Document:
        row_label_width = max(len(str(label)) for label in self.criteria)
        header_width = sum(len(str(label)) + COLUMN_PADDING for label in self.models)
        is_too_wide = row_label_width + header_width > MAX_TABLE_WIDTH
        column_labels, model_legend = _format_labels(self.models, "Law", is_too_wide and header_width > MAX_LABEL_WIDTH)
        row_labels, criterion_legend = _format_labels(
            self.criteria, "Estimator", is_too_wide and row_label_width > MAX_LABEL_WIDTH
        )
        rows = [["", *column_labels]]
        for label, row in zip(row_labels, self.criteria, strict=True):
            rows.append([label, *(_format_cell(self._cells[row, column], self._digits) for column in self.models)])
        return Document([Paragraph("Comparison", self._build_caption()), Table(rows), *model_legend, *criterion_legend])


def _resolve_label(key: Any, labels: tuple[Any, ...]) -> Any:
    """Return the label for `key`. An integer is an index unless it is itself one of `labels`."""
    return labels[key] if isinstance(key, int) and key not in labels else key


def _format_label(label: Any) -> Part:
    return label if isinstance(label, Expr) else Verbatim(str(label))


def _format_labels(labels: Sequence[Any], prefix: str, use_legend: bool) -> tuple[list[Part], list[Block]]:
    """Return the labels for the table, and their legend. If `use_legend`, they are `prefix` and a number."""
    parts = [_format_label(label) for label in labels]
    if not use_legend:
        return parts, []
    keys = [f"{prefix} {number}" for number in range(1, len(labels) + 1)]
    return keys, [Paragraph(key, [part]) for key, part in zip(keys, parts, strict=True)]


def _format_cell(cell: Cell, digits: int | None) -> Part:
    """Return the reason of `cell`, its formula, or its value rounded to `digits` decimals."""
    if cell.reason:
        return cell.reason
    value = cell.value
    if value is sp.oo or not value.is_number or value.has(AppliedUndef):
        return value
    if digits is None:
        if _is_short_number(value):
            return value
        digits = DEFAULT_DECIMAL_COUNT
    number = float(sp.N(value, 17))
    if number == 0 or 10.0**-digits <= abs(number) < MAX_FIXED_POINT_VALUE:
        return f"${number:.{digits}f}$"
    return sp.Float(f"{number:.{max(digits, 1)}g}")


def _is_short_number(value: Expr) -> bool:
    is_closed_form = not has_integral_or_sum(value) and not value.atoms(ImplicitRoot)
    return is_closed_form and count_operations(value) <= MAX_EXACT_OPERATION_COUNT
