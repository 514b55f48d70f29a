import pytest
import sympy as sp

from symm._core.matrices import list_entries, to_scalar_or_matrix

x, y = sp.symbols("x y")


@pytest.mark.parametrize(
    ("rows", "expected", "entries"),
    [
        ([[x]], x, [x]),
        ([[x], [y]], sp.Matrix([x, y]), [x, y]),
        ([[x, 1], [2, y]], sp.Matrix([[x, 1], [2, y]]), [x, 1, 2, y]),
    ],
)
def test_converts_only_a_single_entry_to_a_scalar(rows, expected, entries):
    value = to_scalar_or_matrix(rows)
    assert value == expected
    assert list_entries(value) == entries
