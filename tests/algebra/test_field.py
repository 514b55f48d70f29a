import pytest
import sympy as sp

from symm._algebra.field import ExpressionTooLargeError, Field

x, y = sp.symbols("x y")


def sum_symbols(prefix, count):
    return sp.Add(*sp.symbols(f"{prefix}:{count}"))


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        ((x**2 - y**2) / (x - y), x + y),
        (1 / (x - 1) - 1 / (x + 1) - 2 / (x**2 - 1), 0),
        ((sp.sqrt(x) + 1) * (sp.sqrt(x) - 1) + 1, x),
        ((sp.exp(x / 2) + 1) * (sp.exp(x / 2) - 1) + 1, sp.exp(x)),
        ((sp.sqrt(2) + sp.sqrt(3)) ** 2 - 5, 2 * sp.sqrt(6)),
    ],
    ids=str,
)
def test_cancels_exactly(expr, expected):
    field = Field([expr])
    assert field.to_expression(field.cancel_factors(field.to_product(expr))) == expected


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        ((2 * x + 2) ** 10**6, "too many digits"),
        (sum_symbols("x", 10) ** 30 + 1, "too many terms: its expansion exceeds 1000000"),
        (sp.Mul(*(sum(s**n for n in range(28)) for s in sp.symbols("x:3"))) + 1, "its expansion exceeds 20000"),
    ],
    ids=["coefficient", "power", "product"],
)
def test_enforces_size_limits(expr, message):
    with pytest.raises(ExpressionTooLargeError, match=message):
        Field([expr]).to_product(expr)


def test_rejects_an_atom_without_a_generator():
    with pytest.raises(KeyError, match="y"):
        Field([x]).to_product(y)
