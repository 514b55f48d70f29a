import pytest
import sympy as sp

from symm._core.arguments import to_list

x, y = sp.symbols("x y")


@pytest.mark.parametrize(
    ("items", "expected"),
    [(None, []), ("ab", ["ab"]), (True, [True]), (sp.Tuple(x, y), [sp.Tuple(x, y)]), ((x, "y"), [x, "y"])],
)
def test_to_list_distinguishes_one_item_from_several(items, expected):
    assert to_list(items) == expected
