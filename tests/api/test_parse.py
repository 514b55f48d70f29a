"""`symm.parse` against SymPy's parser."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import parse_reference

import symm

PYTHON_TEMPLATES = ["{} + {}", "{} - {}", "{}*{}", "({})*({})", "({})/7 - {}", "-({})**2 + {}", "exp({})*{}"]
python_formulas = st.recursive(
    st.sampled_from(["x", "theta", "air_flow", "2", "0.25", "pi"]),
    lambda operands: st.builds(str.format, st.sampled_from(PYTHON_TEMPLATES), operands, operands),
    max_leaves=5,
)


@settings(max_examples=50)
@given(python_formulas)
def test_parse_keeps_python_meaning(text):
    assert sp.expand(symm.parse(text) - parse_reference(text)) == 0


def test_parse_does_not_execute_text(capsys):
    with pytest.raises(symm.NotationError, match="Unknown function `print`"):
        symm.parse("print(1)")
    assert capsys.readouterr().out == ""


def test_parse_does_not_share_names_between_calls():
    assert symm.parse("f + e") == sp.Symbol("f") + sp.Symbol("e")
    assert symm.parse("f(e^2)") == sp.Function("f")(sp.exp(2))
