"""The arguments of `variational` and `Variational.verify`, read as a `Functional` and a candidate."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.core.function import UndefinedFunction

from symm._algebra.facts import Facts
from symm._core.arguments import to_list
from symm._core.branch import to_branch_form
from symm._core.traversal import has_any_symbol, sort_symbols
from symm._notation.functions import SCALAR_FUNCTIONS
from symm._notation.lexer import tokenize_text
from symm._notation.names import Scope
from symm._notation.reader import Reader
from symm._regularization.functional import FixedValue, Functional
from symm._regularization.jets import match_derivative_call, to_jet_form
from symm.errors import ModelError

_LEFT_SIDE_PATTERN = re.compile(r"^[^=<>!{]{1,24}=(?!=)")  # such as "f(x) =", but not the start of a comparison


def create_reader() -> Reader:
    """Return a reader that accepts calls of undefined functions, such as y(x)."""
    return Reader(Scope(allows_undeclared_functions=True))


def read_functional(reader: Reader, integrand: Any, unknown: Any, over: Any, assume: Any, boundary: Any) -> Functional:
    """Return the functional that the arguments of `variational` define."""
    name = getattr(unknown, "name", unknown)
    if not isinstance(name, str):
        raise ModelError(f"`unknown` must be the name of a function, such as 'f', not {unknown!r}.")
    if not isinstance(over, tuple | list) or len(over) != 3:
        raise ModelError(f"`over` must be (variable, lower, upper), such as ('x', 0, 1), not {over!r}.")
    reader.declare_symbols(integrand, over, to_list(assume))
    f = sp.Function(name)
    (x,) = reader.read_names([over[0]])
    lower, upper = (reader.read_scalar(endpoint, "An endpoint in `over`") for endpoint in over[1:])
    expr = _read_integrand(reader, integrand, name, x.name)
    fixed_values = _read_fixed_values(reader, boundary, f, (lower, upper))

    facts = reader.read_facts(assume)
    if sp.Tuple(lower, upper).has(sp.oo, -sp.oo) or not facts.with_facts(upper - lower).is_consistent:
        raise ModelError(f"The interval in `over` must be finite, with its lower end first, not ({lower}, {upper}).")
    other_inputs = sp.Tuple(x, lower, upper, *(fixed.value for fixed in fixed_values))
    positive_exprs = _find_even_constants(expr, other_inputs, facts)
    if not facts.prove_sign(upper - lower):
        positive_exprs.append(upper - lower)

    jet_form = to_branch_form(to_jet_form(expr, f, x))
    functional = Functional(jet_form, f, x, lower, upper, fixed_values, facts.with_facts(*positive_exprs))
    _check_fixed_values(functional)
    return functional


def _read_integrand(reader: Reader, source: Any, unknown: str, variable: str) -> Expr:
    """Read the integrand, with u² in place of |u|², which has no kink."""
    reader.scope.functions.add(unknown)
    if isinstance(source, str):
        reader.scope.functions |= _find_called_names(source, variable)
        source = _insert_omitted_arguments(source, unknown, variable)
    expr = reader.read_scalar(source, "`integrand`")
    even_powers = (power for power in expr.atoms(sp.Pow) if power.exp.is_even and power.base.func is sp.Abs)
    return expr.xreplace({power: power.base.args[0] ** power.exp for power in even_powers})


def _find_called_names(text: str, variable: str) -> set[str]:
    """Return the names that `text` calls with the argument `variable`, apart from the built-in functions."""
    tokens = tokenize_text(text)
    words = [token.text for token in tokens]
    names = {
        token.text
        for index, token in enumerate(tokens)
        if token.kind == "name" and _has_argument_at(words, index + 1, variable)
    }
    return names - {*SCALAR_FUNCTIONS, variable}


def _insert_omitted_arguments(text: str, unknown: str, variable: str) -> str:
    """Return `text` with f(x) for f and f'(x) for f'. If `unknown` is never called, y also becomes y(x)."""
    tokens = tokenize_text(text)
    words = [token.text for token in tokens]
    function_names = {unknown}
    if variable != "y" and (unknown, "(") not in itertools.pairwise(words):
        function_names.add("y")
    # Insertion from the right keeps the offsets of the earlier tokens valid.
    for index in reversed(range(len(words))):
        if words[index] not in function_names:
            continue
        next_index = index + 1
        while words[next_index] == "'":
            next_index += 1
        # In f^2(x), the argument follows the two tokens of the exponent.
        has_exponent = words[next_index] in ("^", "**") and _has_argument_at(words, next_index + 2, variable)
        if words[next_index] != "(" and not has_exponent:
            offset = tokens[next_index - 1].end
            text = f"{text[:offset]}({variable}){text[offset:]}"
    return text


def _has_argument_at(words: list[str], index: int, variable: str) -> bool:
    return words[index : index + 3] == ["(", variable, ")"]


def _find_even_constants(integrand: Expr, other_inputs: Expr, facts: Facts) -> list[Expr]:
    """Return the unrestricted symbols in which `integrand` is even, and which are not in `other_inputs`.

    Their signs do not affect the problem, so they may be assumed positive.
    """
    return [
        symbol
        for symbol in sort_symbols(integrand.free_symbols)
        if not has_any_symbol(other_inputs, [symbol])
        and integrand.xreplace({symbol: -symbol}) == integrand
        and facts.infer_signs(symbol) == {-1, 0, 1}
    ]


def _read_fixed_values(
    reader: Reader, boundary: Any, f: UndefinedFunction, endpoints: Sequence[Expr]
) -> tuple[FixedValue, ...]:
    """Read `boundary`, which holds equations such as "f(0) = 1", or maps their left sides to their right sides."""
    if isinstance(boundary, Mapping):
        boundary = [f"{left} = {right}" for left, right in boundary.items()]
    fixed_values = []
    for condition in reader.read_conditions(boundary):
        call = match_derivative_call(condition.lhs, f) if isinstance(condition, sp.Eq) else None
        if call is None or call.point not in endpoints or condition.rhs.has(f):
            raise ModelError(
                f"A condition in `boundary` must give {f} or a derivative a value at an endpoint, "
                f"as in '{f}({endpoints[0]}) = 0', not {condition}."
            )
        fixed_values.append(FixedValue(call.point, call.order, condition.rhs))
    return tuple(fixed_values)


def _check_fixed_values(functional: Functional) -> None:
    """Raise `ModelError` if a derivative is fixed twice at one endpoint, or its order is too high."""
    calls = [(fixed.endpoint, fixed.order) for fixed in functional.fixed_values]
    if len(set(calls)) < len(calls) or any(order >= functional.order for _, order in calls):
        raise ModelError(
            f"`boundary` can fix only derivatives below the order {functional.order}, each once at an endpoint."
        )


def read_candidate(
    source: Any, constant_values: Mapping[str, Any], functional: Functional, function_names: Iterable[str]
) -> Expr:
    """Read the candidate `source`, and substitute `constant_values` from the last to the first."""
    reader = create_reader()
    reader.scope.declare_symbols([functional.x, *functional.constants, *map(sp.Symbol, constant_values)])
    reader.scope.functions |= set(function_names)
    candidate = _read_right_side(reader, source)
    for name, value in reversed(list(constant_values.items())):
        candidate = candidate.subs(reader.read_names(name)[0], _read_right_side(reader, value))
    return candidate


def _read_right_side(reader: Reader, source: Any) -> Expr:
    """Read `source` without a leading left side such as "f(x) ="."""
    if isinstance(source, str):
        source = _LEFT_SIDE_PATTERN.sub("", source)
    return reader.read_scalar(source, "`candidate`")
