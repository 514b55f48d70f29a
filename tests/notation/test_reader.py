"""Input other than a formula in text: numbers, SymPy objects, names and assumptions."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import symm
from symm._notation.reader import Reader

x, k = sp.symbols("x k")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (0.1, sp.Rational(1, 10)),
        (Decimal("0.34"), sp.Rational(17, 50)),
        (Fraction(1, 3), sp.Rational(1, 3)),
        (np.int64(3), 3),
        (np.True_, sp.true),
        (np.array([[0.5, 1], [2, 3]]), sp.Matrix([[sp.S.Half, 1], [2, 3]])),
        (["x", 1], sp.Matrix([x, 1])),
        (0.1 * sp.Symbol("x", positive=True), x / 10),
        (sp.re(x) + sp.im(x), x),
    ],
    ids=repr,
)
def test_reader_returns_exact_value(source, expected):
    assert Reader().read_value(source) == expected


@pytest.mark.parametrize(
    ("assumptions", "expected"),
    [({"positive": True}, [k > 0]), ({"nonpositive": True}, [k <= 0]), ({"nonzero": True}, [sp.Ne(k, 0)]), ({}, [])],
)
def test_reader_converts_symbol_assumptions(assumptions, expected):
    reader = Reader()
    reader.declare_symbols([sp.Symbol("k", **assumptions)])
    assert reader.list_symbol_assumptions() == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"criterion": float("nan")}, "not nan"),
        ({"criterion": {"x": 1}}, "not dict"),
        ({"criterion": "[x, theta]"}, "The loss must be a single expression"),
        ({"params": "theta, 2"}, "`2` is not a name"),
        ({"assume": "k + 1"}, r"`k \+ 1` is not a condition"),
    ],
)
def test_reader_rejects_argument(arguments, message):
    with pytest.raises(symm.NotationError, match=message):
        symm.derive(**{"criterion": "(x - theta)^2", "model": "Normal(0, 1)"} | arguments)


def test_reader_rejects_contradictory_assumptions():
    with pytest.raises(symm.ModelError, match="contradict each other"):
        symm.threshold("lam*abs(theta)", assume="lam > 1; lam < 0")
