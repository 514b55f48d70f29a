"""Expressions as NumPy source, with one line for each distinct subexpression.

The source is generated from the expression tree alone. A user's name enters it only if it is an ASCII identifier.
"""

import keyword
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, S

from symm._core.branch import Branch, to_branch_form
from symm._core.traversal import get_free_symbols, sort_symbols
from symm._estimation.codegen.clipping import AtomicSum, Clip, EqualityIndicator
from symm._numerics.numpy_eval import NUMPY_FUNCTION_NAMES, SCIPY_FUNCTION_NAMES, evaluate_constant
from symm._numerics.stable_forms import to_stable_form
from symm.errors import ModelError

MAX_MULTIPLIED_EXPONENT = 16  # up to here, repeated products are much faster than `np.power`

_SCIPY_MODULES = ("special", "integrate")
_CALL_TEMPLATES = frozendict(
    {name: f"np.{target}({{}})" for name, target in NUMPY_FUNCTION_NAMES.items() if name not in ("atan2", "Mod")}
    | {name: f"special.{SCIPY_FUNCTION_NAMES[name]}({{}})" for name in ("erf", "erfc", "erfinv", "gamma", "Ei")}
    | {
        "expit": "1 / (1 + np.exp(-{}))",
        "softplus": "np.maximum({0}, 0) + np.log1p(np.exp(-np.abs({0})))",
        "loggamma": "special.gammaln(np.where({0} > 0, {0}, np.nan))",
        "Phi": "special.ndtr({})",
        "Phiinv": "special.ndtri({})",
        "phi": "0.3989422804014327 * np.exp(-0.5 * {0} * {0})",
        "gammainc": "special.gammainc({}, {})",
        "betainc": "special.betainc({}, {}, {})",
        EqualityIndicator.__name__: "{} == {}",
    }
)


class Program:
    """A generated function from one array for each of `inputs` to a tuple with the values of `outputs`."""

    def __init__(self, name: str, inputs: Sequence[sp.Symbol], outputs: Sequence[Expr]) -> None:
        self.name = name
        self.definition = _FunctionWriter(inputs).write_definition(name, outputs)

    @cached_property
    def run(self) -> Callable[..., tuple[Any, ...]]:
        """The compiled function. It returns a float for an output that is constant."""
        namespace: dict[str, Any] = {}
        exec(compile(format_module([self]), "<symm>", "exec"), namespace)
        return namespace[self.name]


def format_module(programs: Sequence[Program]) -> str:
    """Return the source of a module that defines `programs`, with the imports that they need."""
    definitions = "".join(f"\n\n{program.definition}" for program in programs)
    imports = "".join(f"from scipy import {name}\n" for name in _SCIPY_MODULES if f"{name}." in definitions)
    return f"import numpy as np\n{imports}{definitions}"


class _FunctionWriter:
    """Accumulates the statements of one function. A `_format_…` method returns the right side of an assignment."""

    def __init__(self, inputs: Sequence[sp.Symbol]) -> None:
        self._statements: list[str] = []
        self._variable_names: dict[Expr, str] = {}
        for index, symbol in enumerate(inputs):
            name = symbol.name.partition("·")[0]  # without the number of an internal symbol
            is_available = _is_safe_identifier(name, self._variable_names.values())
            self._variable_names[symbol] = name if is_available else f"_in{index}"
        self._signature = ", ".join(self._variable_names.values())

    def write_definition(self, name: str, outputs: Sequence[Expr]) -> str:
        """Return the source of the function `name` that computes `outputs`."""
        operands = [self._emit_operand(to_stable_form(output)) for output in outputs]
        body = "".join(f"    {line}\n" for line in [*self._statements, f"return {', '.join(operands)},"])
        return f"def {name}({self._signature}):\n{body}"

    def _emit_operand(self, expr: Expr) -> str:
        """Return a literal or a variable for `expr`, and append the statements that assign a new variable."""
        if isinstance(expr, AtomicSum):
            expr = expr.args[0]
        if expr not in self._variable_names:
            if not get_free_symbols(expr):
                return _format_number(float(evaluate_constant(expr)))
            code = self._format_node(expr)
            self._variable_names[expr] = f"_{len(self._statements)}"
            self._statements.append(f"{self._variable_names[expr]} = {code}")
        return self._variable_names[expr]

    def _format_node(self, expr: Expr) -> str:
        match expr:
            case sp.Add():
                return self._format_sum(expr.args)
            case sp.Mul():
                return self._format_product(expr)
            case sp.Pow():
                return self._format_power(*expr.args)
            case Branch():
                return self._format_branch(*expr.args)
            case Clip():
                return self._format_clip(*expr.args)
            case sp.polygamma() if expr.args[0].is_Integer:
                return self._format_polygamma(*expr.args)
            case sp.Integral():
                return self._format_integral(expr)
            case sp.Symbol():
                raise ModelError(
                    f"{expr} has no value. Give it one with at={{'{expr}': ...}}, or add a column of that name."
                )
        function_name = type(expr).__name__
        if function_name not in _CALL_TEMPLATES:
            raise ModelError(f"symm cannot compile the function {function_name}.")
        return _CALL_TEMPLATES[function_name].format(*map(self._emit_operand, expr.args))

    def _format_sum(self, terms: Sequence[Expr]) -> str:
        # Terms in few symbols are usually small arrays, so they come first. A positive first term saves a negation.
        terms = sorted(terms, key=lambda term: (len(get_free_symbols(term)), term.could_extract_minus_sign()))
        first_index = next((index for index, term in enumerate(terms) if not term.could_extract_minus_sign()), 0)
        code = self._emit_operand(terms.pop(first_index))
        for term in terms:
            is_negated = term.could_extract_minus_sign()
            code += f" - {self._emit_operand(-term)}" if is_negated else f" + {self._emit_operand(term)}"
        return code

    def _format_product(self, product: Expr) -> str:
        coefficient, symbolic_part = product.as_independent(*get_free_symbols(product), as_Add=False)
        factors = sorted(sp.Mul.make_args(symbolic_part), key=lambda factor: len(get_free_symbols(factor)))
        reciprocals = [factor for factor in factors if factor.is_Pow and factor.exp.is_Integer and factor.exp < 0]
        multipliers = [factor for factor in factors if factor not in reciprocals]
        if coefficient != 1 or not multipliers:
            multipliers.insert(0, coefficient)
        numerator = " * ".join(map(self._emit_operand, multipliers))
        divisors = [self._emit_operand(factor.base**-factor.exp) for factor in reciprocals]
        return " / ".join([numerator, *divisors])

    def _format_power(self, base: Expr, exponent: Expr) -> str:
        emit_operand = self._emit_operand
        is_multiple_of_half = exponent.is_Rational and exponent.q <= 2
        if is_multiple_of_half and exponent < 0:
            return f"1 / {emit_operand(base**-exponent)}"
        if exponent is S.Half:
            return f"np.sqrt({emit_operand(base)})"
        if is_multiple_of_half and exponent <= MAX_MULTIPLIED_EXPONENT:
            half = sp.floor(exponent / 2) or S.One
            return f"{emit_operand(base**half)} * {emit_operand(base ** (exponent - half))}"
        return f"np.power({emit_operand(base)}, {emit_operand(exponent)})"

    def _format_branch(self, switch: Expr, above: Expr, below: Expr) -> str:
        emit_operand = self._emit_operand
        if (above, below) == (switch, -switch):
            return f"np.abs({emit_operand(switch)})"
        if above - below == switch:
            return f"np.maximum({emit_operand(above)}, {emit_operand(below)})"
        if above - below == -switch:
            return f"np.minimum({emit_operand(above)}, {emit_operand(below)})"
        if (above, below) == (1, 0):
            return f"1.0 * ({emit_operand(switch)} > 0)"
        return f"np.where({emit_operand(switch)} > 0, {emit_operand(above)}, {emit_operand(below)})"

    def _format_clip(self, argument: Expr, lower: Expr, upper: Expr) -> str:
        operand = self._emit_operand(argument)
        if lower.is_finite and not upper.is_finite:
            return f"np.maximum({operand}, {self._emit_operand(lower)})"
        if upper.is_finite and not lower.is_finite:
            return f"np.minimum({operand}, {self._emit_operand(upper)})"
        return f"{operand}.clip({self._emit_operand(lower)}, {self._emit_operand(upper)})"

    def _format_polygamma(self, order: sp.Integer, argument: Expr) -> str:
        operand = self._emit_operand(argument)
        if order == 0:
            return f"special.psi({operand})"
        coefficient = (-1) ** (order + 1) * sp.factorial(order)
        return f"special.zeta({order + 1}, {operand}) * {self._emit_operand(coefficient)}"

    def _format_integral(self, integral: sp.Integral) -> str:
        """Append the integrand as a nested function, and return the quadrature over the outermost variable."""
        *inner_limits, (variable, lower, upper) = integral.limits
        if get_free_symbols(lower) or get_free_symbols(upper):
            raise ModelError(f"An integral in a criterion must have constant limits, not {lower} and {upper}.")
        integrand = integral.func(integral.function, *inner_limits) if inner_limits else integral.function
        symbols = sort_symbols(get_free_symbols(integral))
        program = Program(f"_integrand{len(self._statements)}", [variable, *symbols], [to_branch_form(integrand)])
        call = f"{program.name}({', '.join(['_z', *map(self._emit_operand, symbols)])})[0]"
        self._statements += program.definition.splitlines()
        limits = f"{self._emit_operand(lower)}, {self._emit_operand(upper)}"
        return f"integrate.quad_vec(lambda _z: {call}, {limits}, epsrel=1e-13)[0]"


def _is_safe_identifier(name: str, used_names: Collection[str]) -> bool:
    """Return whether `name` is an ASCII identifier that shadows no keyword, module or name in `used_names`."""
    is_reserved = keyword.iskeyword(name) or name in ("np", *_SCIPY_MODULES, *used_names)
    return not is_reserved and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) is not None


def _format_number(number: float) -> str:
    if 0 <= number < 1e308:
        return repr(number)
    return f"({number!r})".replace("inf", "np.inf").replace("nan", "np.nan")
