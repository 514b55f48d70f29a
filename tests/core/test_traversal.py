import pytest
import sympy as sp

from symm._core.traversal import (
    count_operations,
    create_internal_symbol,
    get_free_symbols,
    list_subexpressions,
    replace_nodes,
    substitute_symbols,
)

x, y, z = sp.symbols("x y z")


def test_creates_equal_internal_symbols_for_equal_arguments_only():
    assert create_internal_symbol("u", 1) == create_internal_symbol("u", 1)
    assert len({create_internal_symbol("u"), create_internal_symbol("u", 1), sp.Symbol("u")}) == 3


def test_lists_distinct_nodes_in_post_order():
    expr = sp.exp(x + y) * sp.sin(x + y) + x
    assert list_subexpressions(expr) == tuple(dict.fromkeys(sp.postorder_traversal(expr)))


def test_substitutes_free_symbols_simultaneously():
    expr = z + x * sp.Integral(y * z, (z, 0, 1))
    assert substitute_symbols(expr, {x: y, y: x, z: sp.S(2)}) == 2 + y * sp.Integral(x * z, (z, 0, 1))
    assert get_free_symbols(expr - z) == {x, y}


def test_replaces_nodes_like_xreplace():
    expr = sp.exp(x + y) * sp.sin(x + y) + x
    replacements = {x + y: z, x: y}
    assert replace_nodes(expr, replacements) == expr.xreplace(replacements)


@pytest.mark.parametrize(("expr", "expected"), [(x, 0), (-x, 0), (x - y, 1), (x / y, 1), (sp.exp(x * y) + z**2, 4)])
def test_counts_printed_operations(expr, expected):
    assert count_operations(expr) == expected
