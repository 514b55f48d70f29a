"""The limits on the size of a criterion in a derivation."""

import pytest

import symm

PARAMS = [f"b{number}" for number in range(21)]


@pytest.mark.parametrize(
    ("loss", "params", "message"),
    [
        ("(x - theta)^52", None, "exponent may be at most 50"),
        (" + ".join(f"abs(x - theta - {shift})" for shift in range(41)), None, "at most 40 kinks"),
        ("atan(" * 9 + "x - theta" + ")" * 9, None, "8 nested calls"),
        (" + ".join(f"(x - {param})^2" for param in PARAMS), PARAMS, "at most 20 parameters"),
    ],
    ids=["exponent", "kinks", "calls", "parameters"],
)
def test_oversized_criterion_is_rejected(loss, params, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.derive(loss, "Normal(0, 1)", params)
