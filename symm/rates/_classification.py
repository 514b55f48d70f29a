"""`classification`: the Bayes rule for a binary label, and the risk of a classifier."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

import sympy as sp
from sympy import Expr, S

from symm._algebra.display_form import name_bound_variables, to_display_form
from symm._algebra.facts import Fact, Facts
from symm._algebra.kink_splitting import Piece, split_at_kinks
from symm._algebra.regions import to_display_condition
from symm._algebra.simplify import simplify_if_shorter
from symm._asymptotics.vc_classes import Positive, to_sign_formula
from symm._core.branch import Branch, to_branch_form
from symm._core.context import run_in_context
from symm._core.signals import ControlFlowSignal
from symm._core.traversal import get_free_symbols, has_any_symbol, substitute_symbols
from symm._distributions.model import Model
from symm._integration.engine import ExpectationEngine
from symm._integration.expectation import evaluate_by_cases
from symm._integration.model_validation import validate_model
from symm._notation.functions import is_condition, to_quantity
from symm._notation.reader import Reader
from symm._numerics.special_functions import phi
from symm._problem.likelihood import build_joint_density
from symm._problem.model_input import read_model
from symm._report.blocks import Block, Paragraph
from symm._report.document import Document, Printable
from symm._report.formulas import build_formula
from symm._report.models import describe_model
from symm.errors import ModelError


@run_in_context
def classification(model: Any, label: Any = "y", *, assume: Any = ()) -> Classification:
    """Derive the Bayes rule and the Bayes risk for a label of 0 or 1.

    Parameters
    ----------
    model : str
        The joint law of the features and the label. The label has a Bernoulli law, either conditionally on the
        features or marginally.
    label : str or sympy.Symbol, default "y"
        The name of the label.
    assume : str, condition or sequence of these, optional
        Inequalities on the constants.

    Returns
    -------
    Classification
        The Bayes rule and its risk, with methods for the risk of other classifiers.

    Raises
    ------
    ModelError
        If `model` has no feature, or `label` does not have a Bernoulli law.

    Examples
    --------
    >>> import symm
    >>> symm.rates.classification("x ~ Uniform(0, 1); y ~ Bernoulli(x)").bayes_risk
    1/4
    """
    reader = Reader()
    law = read_model(model, reader)
    (y,) = reader.read_names(label)
    facts = validate_model(law, reader.read_facts(assume).facts)
    components = law.components.get(y, [])
    if len(law.names) < 2 or not components or any(component.law.name != "Bernoulli" for component in components):
        raise ModelError(
            f"`model` must have a feature and a Bernoulli label {y}, as in 'x ~ Uniform(0, 1); {y} ~ Bernoulli(x)'."
        )
    if y == law.names[-1]:
        eta = to_branch_form(sp.Add(*(component.weight * component.law.args[0] for component in components)))
        return Classification(law, y, eta, 2 * eta - 1, facts, reader)
    density = build_joint_density(law, facts)
    density_at_0 = substitute_symbols(density, {y: S.Zero})
    density_at_1 = substitute_symbols(density, {y: S.One})
    eta = density_at_1 / (density_at_0 + density_at_1)
    return Classification(law, y, eta, density_at_1 - density_at_0, facts, reader)


@dataclass(frozen=True, repr=False, eq=False)
class Classification(Printable):
    """A binary classification problem. A classifier is the condition under which it predicts 1.

    Attributes
    ----------
    eta : sympy.Expr
        The conditional probability η that the label is 1.
    bayes_rule : condition
        The classifier with the least risk.
    bayes_risk : sympy.Expr
        The risk of `bayes_rule`.
    """

    _model: Model
    _label: sp.Symbol
    _eta: Expr
    _margin: Expr  # has the sign of η − 1/2
    _facts: Facts
    _reader: Reader

    @property
    def eta(self) -> Expr:
        """The probability that the label is 1, given the features."""
        facts = self._support_facts
        return self._to_user_symbols(to_display_form(simplify_if_shorter(self._eta, facts), facts))

    @cached_property
    @run_in_context
    def bayes_rule(self) -> Any:
        """The condition η > 1/2, in terms of the features."""
        features = [name for name in self._model.names if name in get_free_symbols(self._decision_function)]
        if len(features) == 1 and not self._has_discrete_feature:
            with suppress(ControlFlowSignal):
                return self._to_user_symbols(_solve_positive_set(self._decision_function, features[0], self._facts))
        formula = to_sign_formula(sp.Gt(self._decision_function, 0, evaluate=False), self._model.names)
        return self._to_user_symbols(formula.replace(Positive, lambda expr: to_display_condition(Fact(expr))))

    @cached_property
    def bayes_risk(self) -> Expr:
        """The misclassification probability of the Bayes rule."""
        return self._compute_mean(self._bayes_loss)

    def risk(self, classifier: Any, *, assume: Any = ()) -> Expr:
        """Return the misclassification probability of a classifier.

        Parameters
        ----------
        classifier : str or condition
            The condition on the features under which the prediction is 1.
        assume : str, condition or sequence of these, optional
            Inequalities on the constants of `classifier`.

        Returns
        -------
        sympy.Expr
            The probability that the prediction differs from the label.

        Raises
        ------
        ModelError
            If `classifier` is not a condition, or depends on the label.

        Examples
        --------
        >>> import symm
        >>> symm.rates.classification("x ~ Uniform(0, 1); y ~ Bernoulli(x)").risk("x > 0.7")
        29/100
        """
        return self._compute_mean(self._read_classifier_loss(classifier), assume)

    def excess_risk(self, classifier: Any, *, assume: Any = ()) -> Expr:
        """Return the risk of a classifier minus the Bayes risk.

        Parameters
        ----------
        classifier : str or condition
            The condition on the features under which the prediction is 1.
        assume : str, condition or sequence of these, optional
            Inequalities on the constants of `classifier`.

        Returns
        -------
        sympy.Expr
            The non-negative difference of the two risks.

        Raises
        ------
        ModelError
            If `classifier` is not a condition, or depends on the label.

        Examples
        --------
        >>> import symm
        >>> symm.rates.classification("x ~ Uniform(0, 1); y ~ Bernoulli(x)").excess_risk("x > 0.7")
        1/25
        """
        return self._compute_mean(self._read_classifier_loss(classifier) - self._bayes_loss, assume)

    @cached_property
    def _support_facts(self) -> Facts:
        return self._facts.with_facts(*self._model.find_support(self._facts))

    @cached_property
    def _decision_function(self) -> Expr:
        return _simplify_preserving_sign(self._margin, self._support_facts)

    @property
    def _has_discrete_feature(self) -> bool:
        mixtures = (components for name, components in self._model.components.items() if name != self._label)
        return any(component.form.is_discrete for components in mixtures for component in components)

    @property
    def _bayes_loss(self) -> Expr:
        return self._build_zero_one_loss(Branch(self._decision_function, 1, 0))

    def _read_classifier_loss(self, classifier: Any) -> Expr:
        condition = self._reader.read_value(classifier)
        if not is_condition(condition) or has_any_symbol(condition, [self._label]):
            raise ModelError(
                f"`classifier` must be a condition on the features, such as 'x > 0.7', not {classifier!r}."
            )
        return self._build_zero_one_loss(to_branch_form(to_quantity(condition)))

    def _build_zero_one_loss(self, prediction: Expr) -> Expr:
        return self._label + (1 - 2 * self._label) * prediction

    @run_in_context
    def _compute_mean(self, loss: Expr, assume: Any = ()) -> Expr:
        facts = self._facts.with_facts(*self._reader.read_facts(assume).facts)
        mean = evaluate_by_cases(
            lambda case_facts: ExpectationEngine(self._model, case_facts).compute_mean(loss), facts
        )
        return self._to_user_symbols(name_bound_variables(mean))

    def _to_user_symbols(self, expr: Expr) -> Expr:
        return expr.xreplace(self._reader.user_symbols)

    @override
    def _build_document(self) -> Document:
        model_parts = describe_model(self._model.statements)
        blocks: list[Block] = [
            Paragraph("Classification", ["With ", *model_parts, ", the label is 1 with the probability"]),
            build_formula("$η$", self.eta),
            Paragraph("Bayes rule", ["Predict 1 where ", self.bayes_rule, ". Its risk is"]),
            build_formula("$R$", self.bayes_risk),
        ]
        return Document(blocks, self._model.names)


def _simplify_preserving_sign(expr: Expr, facts: Facts) -> Expr:
    """Return a simpler expression that has the sign of `expr` almost everywhere."""
    normalizer = facts.normalizer
    expr = normalizer.to_normal_form(expr.xreplace({node: node.to_sympy_form(*node.args) for node in expr.atoms(phi)}))
    coefficient, factors = normalizer.find_factors(expr)
    sign_factors = [facts.prove_sign(factor) or factor for factor, multiplicity in factors if multiplicity % 2]
    expr = sp.Mul(sp.sign(coefficient), *sign_factors)
    terms = sp.Add.make_args(expr)
    terms_by_sign = {facts.prove_sign(term): term for term in terms}
    if len(terms) == 2 and terms_by_sign.keys() == {1, -1} and expr.has(sp.exp):
        # For positive a and b, a − b has the sign of log(a/b), in which the exponentials cancel.
        expr = normalizer.to_expanded_form(sp.log(-terms_by_sign[1] / terms_by_sign[-1]))
    return simplify_if_shorter(expr, facts)


def _solve_positive_set(expr: Expr, x: sp.Symbol, facts: Facts) -> Any:
    """Return the condition `expr` > 0 as a union of open intervals of `x`."""
    intervals = []
    for piece in split_at_kinks(Piece(-sp.oo, sp.oo, Branch(expr, 1, 0)), x, facts):
        if facts.resolve_branches(piece.expr) == 1:
            bounds = (x > piece.lower, x < piece.upper)
            intervals.append(sp.And(*(bound for bound in bounds if not bound.has(sp.oo, -sp.oo))))
    return sp.Or(*intervals)
