import pytest

import symm


@pytest.mark.parametrize(
    ("claim", "truth", "expected_status"),
    [
        ("F(F^{-1}(p))", "p", "correct"),
        ("F(-p)", "1 - F(p)", "incorrect"),
        ("F(p)", "G(p)", "incorrect"),
        ("f'(p)", "f(p)", "incorrect"),
        ("y(2*p)", "2*y(p)", "incorrect"),
    ],
)
def test_check_uses_generic_examples_of_functions(claim, truth, expected_status):
    assert symm.check(claim, truth, assume="0 < p < 1").status == expected_status
