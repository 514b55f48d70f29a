"""`threshold`: the rule that estimates θ from one observation under a penalty."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, override

import numpy as np
import sympy as sp
from sympy import Expr

from symm._algebra.case_analysis import assume_positive_constants, split_cases
from symm._algebra.display_form import name_bound_variables, split_by_residual, to_display_form
from symm._algebra.facts import Facts, SignUndecided, substitute_facts
from symm._algebra.kink_splitting import BreakpointUnsolved, Piece
from symm._algebra.regions import to_display_condition, to_piecewise
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.case_tree import CaseTree, Leaf, Region
from symm._core.context import run_in_context
from symm._core.traversal import get_free_symbols, has_any_symbol, sort_symbols, substitute_symbols
from symm._distributions.model import Model
from symm._integration.expectation import compute_expectation
from symm._integration.model_validation import validate_model
from symm._notation.names import normalize_name
from symm._notation.reader import Reader
from symm._notation.statements import LawCall, Statement
from symm._numerics.numpy_eval import evaluate_array
from symm._regularization.thresholding import OBSERVATION, derive_threshold_rule, join_rule_pieces
from symm._report.blocks import Formula, Paragraph, join_with_commas
from symm._report.document import Document, Printable
from symm._report.plots import plot_curves
from symm.errors import ModelError

_Y = sp.Symbol("y")  # the observation, as users see it
_PLOT_POINT_COUNT = 801
_DEFAULT_PLOT_RADIUS = 3  # for a rule without a breakpoint other than 0


@run_in_context
def threshold(penalty: Any, *, assume: Any = ()) -> Threshold:
    """Derive the minimiser over θ of (y − θ)² + `penalty`, as a function of the observation y.

    Parameters
    ----------
    penalty : str or sympy.Expr
        A piecewise smooth formula in ``theta``, such as a result of `symm.penalties`.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants, or bounds on ``theta``. A constant whose sign matters and is not stated is
        assumed positive.

    Returns
    -------
    Threshold
        The rule, as a formula and as a function of arrays.

    Raises
    ------
    NotationError
        If a text cannot be parsed, or is ambiguous.
    ModelError
        If `penalty` is not a function of ``theta`` without ``y``, or the rule has no closed form.
    IrregularError
        If the minimum is not attained for some y.

    Examples
    --------
    >>> import symm
    >>> symm.threshold("lam^2*ind(theta != 0)").rule
    Piecewise((0, Abs(y) <= lam), (y, True))
    """
    reader = Reader()
    reader.declare_symbols(penalty, to_list(assume))
    expr = reader.read_scalar(penalty, "`penalty`")
    (theta,) = reader.read_names("theta")
    assumptions = reader.read_facts(assume).facts
    if theta not in expr.free_symbols or _Y in expr.free_symbols:
        raise ModelError(f"`penalty` must be a function of `theta`, and not of the observation `y`, but is {expr}.")
    constant_facts = []
    for fact in assumptions:
        if not has_any_symbol(fact.expr, [theta]):
            constant_facts.append(fact)
        elif -1 not in fact.signs:
            expr = sp.Piecewise((expr, fact.expr >= 0), (sp.oo, True))
    return _derive_threshold(expr, theta, Facts(constant_facts), reader.user_symbols)


@run_in_context
def _derive_threshold(
    penalty: Expr, theta: sp.Symbol, facts: Facts, user_symbols: dict[sp.Symbol, sp.Symbol]
) -> Threshold:
    """Derive the rule for positive constants, with one case for each order of them that matters."""
    constants = get_free_symbols(penalty) - {theta}
    derive_pieces = partial(derive_threshold_rule, to_branch_form(penalty), theta)
    try:
        facts, pieces = assume_positive_constants(derive_pieces, facts, constants)
        cases = CaseTree((Leaf((), pieces),))
    except SignUndecided:
        unrestricted = [symbol for symbol in sort_symbols(constants) if facts.infer_signs(symbol) == {-1, 0, 1}]
        facts = facts.with_facts(*unrestricted)
        cases = split_cases(derive_pieces, facts)
    return Threshold(penalty, theta, facts, cases, user_symbols)


@dataclass(frozen=True, repr=False, eq=False)
class Threshold(Printable):
    """A thresholding rule, as `threshold` returns it. Call it to apply the rule to observations.

    Attributes
    ----------
    penalty : sympy.Expr
        The penalty. It is infinite outside the bounds that `assume` puts on ``theta``.
    rule : sympy.Expr
        The minimiser, as a formula in ``y``.
    assumptions : tuple
        The conditions on the constants under which `rule` holds.
    """

    penalty: Expr
    _theta: sp.Symbol
    _facts: Facts
    _cases: CaseTree[list[Piece]]
    _user_symbols: dict[sp.Symbol, sp.Symbol]

    @cached_property
    def rule(self) -> Expr:
        """The minimiser as a formula in `y`. Where two minimisers tie, it is the one nearer to 0."""
        return to_piecewise(self._cases.map_leaves(self._to_display_rule), self._facts).xreplace(self._user_symbols)

    @property
    def assumptions(self) -> tuple[Any, ...]:
        """The conditions on the constants: those in `assume`, and those that the derivation added."""
        return tuple(map(to_display_condition, self._facts.facts))

    def at(self, **values: Any) -> Threshold:
        """Derive the rule again with values for constants of the penalty.

        Parameters
        ----------
        **values : number, str or sympy.Expr
            The value of each constant, by its name.

        Returns
        -------
        Threshold
            The rule for the penalty at `values`.

        Raises
        ------
        ModelError
            If a keyword is not a constant of the penalty.

        Examples
        --------
        >>> import symm
        >>> symm.threshold("lam*theta^2").at(lam=3).rule
        y/4
        """
        substitution = self._read_constant_values(values)
        facts = Facts([fact for fact in substitute_facts(self._facts.facts, substitution) if not fact.expr.is_number])
        return _derive_threshold(self.penalty.xreplace(substitution), self._theta, facts, self._user_symbols)

    def __call__(self, y: Any, **values: Any) -> Any:
        """Apply the rule to observations.

        Parameters
        ----------
        y : float or array_like
            The observations.
        **values : number, str or sympy.Expr
            The value of each constant, by its name.

        Returns
        -------
        float or numpy.ndarray
            The estimates, in the shape of `y`.

        Raises
        ------
        ModelError
            If a constant has no value, or a keyword is not a constant of the penalty.

        Examples
        --------
        >>> import symm
        >>> symm.threshold("2*lam*abs(theta)")([1.5, 0.8, -2.5], lam=1)
        array([ 0.5,  0. , -1.5])
        """
        if values:
            return self.at(**values)(y)
        self._require_numeric_rule()
        y = np.asarray(y, float)
        # Adding 0·y broadcasts a constant rule to the shape of y, and propagates nan.
        return (evaluate_array(self._branch_form, {_Y: y}) + 0 * y)[()]

    @run_in_context
    def risk(self, theta: Any = "theta", sigma: Any = "sigma") -> Expr:
        """Compute the exact risk E(rule(y) − θ)² for a normal observation y.

        Parameters
        ----------
        theta : number, str or sympy.Expr, default "theta"
            The mean of y.
        sigma : number, str or sympy.Expr, default "sigma"
            The standard deviation of y.

        Returns
        -------
        sympy.Expr
            The risk.

        Raises
        ------
        ModelError
            If `sigma` is not positive.

        Examples
        --------
        >>> import symm
        >>> symm.threshold("4*abs(theta)").risk(theta=1, sigma=1).evalf(6)
        0.909677
        """
        reader = Reader()
        reader.declare_symbols(list(self._user_symbols.values()), theta, sigma)
        reader.scope.declare_symbols(get_free_symbols(self.penalty))
        mean = reader.read_scalar(theta, "`theta`")
        standard_deviation = reader.read_scalar(sigma, "`sigma`")
        model = Model((Statement(_Y, LawCall("Normal", (mean, standard_deviation))),))
        risk = compute_expectation((self._branch_form - mean) ** 2, model, validate_model(model, self._facts.facts))
        return name_bound_variables(risk).xreplace(reader.user_symbols)

    def plot(self) -> Any:
        """Plot the rule and the identity, up to twice the largest breakpoint.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Raises
        ------
        ModelError
            If a constant has no value.

        Examples
        --------
        >>> import symm
        >>> figure = symm.threshold("2*abs(theta)").plot()
        """
        self._require_numeric_rule()
        largest_breakpoint = max((abs(float(piece.upper)) for piece in self._cases.values[0][:-1]), default=0)
        grid = np.linspace(-1, 1, _PLOT_POINT_COUNT) * (2 * largest_breakpoint or _DEFAULT_PLOT_RADIUS)
        return plot_curves(grid, {"y": grid, "rule": self(grid)}, "y", "estimate")

    @cached_property
    def _branch_form(self) -> Expr:
        """The rule in `y` for all cases, in branch form."""
        rules = self._cases.map_leaves(lambda region, pieces: join_rule_pieces(pieces, self._facts.with_facts(*region)))
        return substitute_symbols(rules.to_branch(), {OBSERVATION: _Y})

    def _to_display_rule(self, region: Region, pieces: list[Piece]) -> Expr:
        """Return the rule of one case in display form, with conditions on |y| where possible."""
        facts = self._facts.with_facts(*region)
        rule = substitute_symbols(join_rule_pieces(pieces, facts), {OBSERVATION: _Y})
        try:
            return split_by_residual(rule, _Y, _Y, facts)
        except SignUndecided, BreakpointUnsolved:
            return to_display_form(rule, facts)

    def _read_constant_values(self, values: Mapping[str, Any]) -> dict[sp.Symbol, Expr]:
        constants = {normalize_name(symbol.name): symbol for symbol in get_free_symbols(self.penalty) - {self._theta}}
        if invalid_names := [name for name in values if normalize_name(name) not in constants]:
            raise ModelError(f"`{invalid_names[0]}` is not a constant of the penalty {self.penalty}.")
        return {
            constants[normalize_name(name)]: Reader().read_scalar(value, f"The value of `{name}`")
            for name, value in values.items()
        }

    def _require_numeric_rule(self) -> None:
        if constants := sort_symbols(get_free_symbols(self._branch_form) - {_Y}):
            raise ModelError(f"The rule has a symbolic constant. Give a value for {constants[0]}.")

    @override
    def _build_document(self) -> Document:
        opening = ["For ", *join_with_commas(self.assumptions), ", the"] if self.assumptions else ["The"]
        statement = Paragraph("Thresholding", [*opening, " minimiser of $(y − θ)² + p(θ)$ is $θ̂$, where"])
        return Document([statement, Formula("$p(θ)$", self.penalty), Formula("$θ̂$", self.rule)], [_Y, self._theta])
