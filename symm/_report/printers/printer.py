"""The traversal of an expression, which gives it the form that a statistician writes and the parser reads back."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symm._notation.functions import dot
from symm._numerics.opaque_number import OpaqueNumber
from symm._numerics.special_functions import Li, Phi, Phiinv, phi
from symm._report.printers.box import Box, Precedence, concatenate_boxes, join_boxes
from symm._report.printers.notation import CaseRow, Notation
from symm._report.printers.ordering import TermOrder, has_negative_coefficient, is_fraction, split_fraction

_FUNCTION_NAMES = frozendict(
    Determinant="det",
    sign="sgn",
    Max="max",
    Min="min",
    re="Re",
    im="Im",
    asin="arcsin",
    acos="arccos",
    atan="arctan",
    asinh="arsinh",
    atanh="artanh",
)
_MAX_POLYLOG_SUBSCRIPT = 39  # the parser reads the names Li2 to Li39
_PRIME_WIDTH = 3


def is_inequality(condition: Any) -> bool:
    return isinstance(condition, Relational) and condition.rel_op[0] in "<>"


class Printer(Notation):
    """A callable that formats SymPy objects. A subclass implements the `Notation` of one output format.

    Terms in `leading_symbols` come first in a sum. `names` maps the name of a symbol to the name to print.
    """

    def __init__(self, leading_symbols: Iterable[sp.Symbol] = (), names: Mapping[str, str] | None = None) -> None:
        self._term_order = TermOrder(leading_symbols)
        self._names = names or {}
        self._is_inline = False  # true in a script or in running text, where a fraction has a slash
        self._box_cache: dict[tuple[sp.Basic, bool], Box] = {}

    def __call__(self, expr: Any) -> str:
        return self.build_box(expr).text

    def build_box(self, expr: Any) -> Box:
        """Return the formatted `expr`: a scalar, a matrix, a condition or a tuple."""
        if not isinstance(expr, sp.Basic):  # a mutable matrix is not hashable
            return self._format_node(expr)
        key = (expr, self._is_inline)
        if key not in self._box_cache:
            self._box_cache[key] = self._format_node(expr)
        return self._box_cache[key]

    def format_terms(self, total: Expr) -> list[Box]:
        """Return a box for each term of the sum `total`. Each box after the first starts with its operator."""
        first_term, *other_terms = self._term_order.sort_terms(total)
        if has_negative_coefficient(first_term):
            boxes = [self.build_box(first_term)]
        else:
            boxes = [self._format_operand(first_term, Precedence.PRODUCT)]
        for term in other_terms:
            operator, magnitude = ("-", -term) if has_negative_coefficient(term) else ("+", term)
            operand = self._format_operand(magnitude, Precedence.PRODUCT)
            boxes.append(concatenate_boxes([self.format_operator(operator), operand], Precedence.SUM))
        return boxes

    def _format_node(self, expr: Any) -> Box:
        match expr:
            case sp.BlockMatrix():
                return self._format_entries(expr.blocks)
            case sp.MatrixBase():
                return self._format_entries(expr)
            case OpaqueNumber():
                return self.build_box(expr.number)
            case sp.Symbol() | sp.MatrixSymbol():
                return self.format_symbol(expr.name)
            case sp.MatrixExpr():
                return self._format_matrix_expression(expr)
            case Expr():
                return self._format_scalar(expr)
            case sp.Tuple():
                elements = concatenate_boxes([self._format_list(expr), self.comma], Precedence.SUM)
                return self.add_delimiters(elements)
            case _:
                return self._format_condition(expr)

    def _parenthesize(self, box: Box, min_precedence: Precedence) -> Box:
        """Return `box`, in parentheses if its precedence is below `min_precedence`."""
        return box if box.precedence >= min_precedence else self.add_delimiters(box)

    def _format_operand(self, expr: Any, min_precedence: Precedence) -> Box:
        return self._parenthesize(self.build_box(expr), min_precedence)

    def _format_list(self, exprs: Iterable[Any]) -> Box:
        return join_boxes([self.build_box(expr) for expr in exprs], self.comma)

    def _format_call(self, function: Box, *args: Any) -> Box:
        return concatenate_boxes([function, self.add_delimiters(self._format_list(args))], Precedence.ATOM)

    def _format_slash_fraction(self, numerator: Box, slash: Box, denominator: Box) -> Box:
        numerator = self._parenthesize(numerator, Precedence.PRODUCT)
        denominator = self._parenthesize(denominator, Precedence.POWER)
        return concatenate_boxes([numerator, slash, denominator], Precedence.PRODUCT)

    def _format_scalar(self, expr: Expr) -> Box:
        if expr.is_Add:
            return concatenate_boxes(self.format_terms(expr), Precedence.SUM)
        if expr.is_Mul or (expr.is_Number and (expr.is_extended_negative or is_fraction(expr))):
            return self._format_product(expr)
        if expr.is_Pow:
            is_reciprocal = expr.exp.is_Rational and has_negative_coefficient(expr.exp)
            return self._format_product(expr) if is_reciprocal else self._format_power(expr.base, expr.exp)
        if not expr.args:
            return self.format_constant(expr)
        if box := self._format_special_function(expr):
            return box
        name = expr.func.__name__
        return self._format_call(self.format_function_name(_FUNCTION_NAMES.get(name, name)), *expr.args)

    def _format_product(self, expr: Expr) -> Box:
        piecewise_factors = [f for f in sp.Mul.make_args(expr) if isinstance(f, sp.Piecewise) and f.args[0].expr != 1]
        if len(piecewise_factors) == 1:
            cofactor = self.build_box(sp.Mul(*(factor for factor in expr.args if factor not in piecewise_factors)))
            if cofactor.is_tall:  # keep the cases out of the cofactor's fraction
                cases = self._format_operand(piecewise_factors[0], Precedence.PRODUCT)
                return join_boxes([cofactor, cases], self.multiplication_sign, cofactor.precedence)
        coefficient, product = expr.as_coeff_Mul() if expr.is_Mul or expr.is_Number else (S.One, expr)
        numerator, denominator = split_fraction(abs(coefficient), product)
        box = self._format_factors(numerator or [S.One])
        if denominator:
            box = self.format_fraction(box, self._format_factors(denominator))
        if coefficient.is_extended_negative:
            return concatenate_boxes([self.minus_sign, self._parenthesize(box, Precedence.PRODUCT)], Precedence.SUM)
        return box

    def _format_factors(self, factors: Sequence[Expr]) -> Box:
        if len(factors) == 1:
            return self.build_box(factors[0])
        return self.join_factors([self._format_operand(factor, Precedence.POWER) for factor in factors])

    def _format_power(self, base: Expr, exponent: Expr) -> Box:
        if exponent is S.Half:
            return self.format_square_root(self.build_box(base))
        if exponent.is_even:
            base = self._term_order.normalize_sign(base)
        return self.add_exponent(self._format_operand(base, Precedence.ATOM), exponent)

    def _format_special_function(self, call: Expr) -> Box | None:
        """Return `call` in the notation of its function, or None if that notation is `name(args)`."""
        args = call.args
        match call:
            case sp.Piecewise():
                return self._format_piecewise(call)
            case sp.Integral() | sp.Sum():
                return self._format_large_operator(call)
            case sp.Derivative():
                return self._format_derivative(call, call.variables[0])
            case sp.Subs():
                return self._format_derivative(call.expr, call.point[0])
            case sp.exp():
                return self.format_exponential(args[0])
            case sp.Abs():
                return self.add_delimiters(self.build_box(self._term_order.normalize_sign(args[0])), "||")
            case dot():
                return self.add_delimiters(self._format_list(args), "⟨⟩")
            case sp.floor():
                return self.add_delimiters(self.build_box(args[0]), "⌊⌋")
            case sp.gamma():
                return self._format_call(self.format_symbol("Gamma"), *args)
            case sp.loggamma():
                gamma = self.add_delimiters(self._format_call(self.format_symbol("Gamma"), *args))
                return concatenate_boxes([self.format_function_name("log"), gamma], Precedence.ATOM)
            case sp.polygamma() if args[0] in (0, 1):
                return self._format_call(self.format_symbol(f"psi{args[0]}"), args[1])
            case sp.besselk() if args[0] in (0, 1):
                return self._format_indexed_call("K", *args)
            case Li() if args[0].is_Integer and args[0] <= _MAX_POLYLOG_SUBSCRIPT:
                return self._format_indexed_call("Li", *args)
            case Phiinv():
                return self._format_call(self.add_exponent(self.format_symbol("Phi"), S.NegativeOne), *args)
            case Phi() | phi() | AppliedUndef():
                return self._format_call(self.format_symbol(call.func.__name__), *args)
            case sp.Heaviside():
                return self._format_call(self.format_function_name("Heaviside"), *call.pargs)
            case _:
                return None

    def _format_indexed_call(self, name: str, order: Expr, argument: Expr) -> Box:
        return self._format_call(self.add_subscript(self.format_function_name(name), str(order)), argument)

    def _format_piecewise(self, piecewise: sp.Piecewise) -> Box:
        pieces = piecewise.args
        if len(pieces) == 2 and pieces[0].expr == 1 and pieces[1] == (0, True):
            return self.format_indicator(self.build_box(pieces[0].cond))
        rows = [
            CaseRow(self.build_box(value), None if condition is S.true else self.build_box(condition))
            for value, condition in pieces
            if value is not S.NaN
        ]
        return self.format_cases(rows)

    def _format_large_operator(self, node: sp.Integral | sp.Sum) -> Box:
        *inner_limits, outer_limits = node.limits
        operand = node.func(node.function, *inner_limits) if inner_limits else node.function
        format_operator = self.format_summation if isinstance(node, sp.Sum) else self.format_integral
        return format_operator(self._format_operand(operand, Precedence.PRODUCT), *outer_limits)

    def _format_derivative(self, derivative: sp.Derivative, point: Expr) -> Box:
        """Return the `derivative` of a function of one variable at `point`, with primes."""
        call, order = derivative.expr, derivative.derivative_count
        primes = Box("'" * order, _PRIME_WIDTH * order)
        function = concatenate_boxes([self.format_symbol(call.func.__name__), primes], Precedence.ATOM)
        return self._format_call(function, call.args[0].xreplace({derivative.variables[0]: point}))

    def _format_entries(self, matrix: sp.MatrixBase) -> Box:
        def format_entry(entry: Any) -> Box:
            is_scalar_block = getattr(entry, "shape", ()) == (1, 1)
            return self.build_box(entry[0] if is_scalar_block else entry)

        return self.format_matrix([[format_entry(entry) for entry in row] for row in matrix.tolist()])

    def _format_matrix_expression(self, expr: sp.MatrixExpr) -> Box:
        match expr:
            case sp.Identity():
                return self.format_symbol("I")
            case sp.Transpose():
                return self.format_transpose(self._format_operand(expr.arg, Precedence.ATOM))
            case sp.MatPow():
                return self.add_exponent(self._format_operand(expr.base, Precedence.ATOM), expr.exp)
            case sp.MatAdd():
                terms = [self._format_operand(term, Precedence.PRODUCT) for term in expr.args]
                return join_boxes(terms, self.format_operator("+"))
            case _:
                return self._format_matrix_product(expr)

    def _format_matrix_product(self, product: sp.MatrixExpr) -> Box:
        coefficient, matrices = product.as_coeff_matrices()
        coefficient = sp.Mul(*sp.Mul.make_args(coefficient))
        factors = [self._format_operand(matrix, Precedence.POWER) for matrix in matrices]
        if coefficient != 1:
            factors.insert(0, self._format_operand(coefficient, Precedence.PRODUCT))
        return join_boxes(factors, self.multiplication_sign, Precedence.PRODUCT)

    def _format_condition(self, condition: Any) -> Box:
        match condition:
            case Relational():
                relation = self._term_order.order_sides(condition)
                sides = [self.build_box(relation.lhs), self.build_box(relation.rhs)]
                return join_boxes(sides, self.format_operator(relation.rel_op))
            case sp.And():
                return self._format_double_inequality(condition.args) or self._format_connective(condition, " and ")
            case sp.Or():
                return self._format_connective(condition, " or ")
            case sp.Not():
                operand = self.add_delimiters(self.build_box(condition.args[0]))
                return concatenate_boxes([self.format_words("not "), operand], Precedence.SUM)
            case S.true | S.false:
                return self.format_words(str(condition))
            case _:
                return self._format_condition(condition.to_nnf())

    def _format_double_inequality(self, conditions: Sequence[Any]) -> Box | None:
        """Return a < x < b if `conditions` are the two inequalities a < x and x < b, and otherwise None."""
        if len(conditions) != 2 or not all(map(is_inequality, conditions)):
            return None
        for lower, upper in itertools.permutations(conditions):
            if lower.gts == upper.lts:
                boxes = [self.build_box(lower.lts)]
                for inequality in (lower, upper):
                    boxes += [self.format_operator(inequality.rel_op.replace(">", "<")), self.build_box(inequality.gts)]
                return concatenate_boxes(boxes, Precedence.SUM)
        return None

    def _format_connective(self, condition: sp.And | sp.Or, connective: str) -> Box:
        operands = [
            self.add_delimiters(self.build_box(arg)) if isinstance(arg, sp.And | sp.Or) else self.build_box(arg)
            for arg in condition.args
        ]
        return join_boxes(operands, self.format_words(connective))
