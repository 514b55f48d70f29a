import pytest

import symm


@pytest.mark.parametrize(
    ("claim", "truth", "expected_text"),
    [
        ("[1, 2]", "[1, 3]", "Incorrect. Entry 2 is wrong."),
        ("[[1, 2], [5, 4]]", "[[1, 2], [3, 4]]", "Incorrect. Entry (2, 1) is wrong."),
        ("[1, 2]", "1", "Incorrect. The claim is a matrix with 2 rows and 1 columns, but the truth is a scalar."),
        ("[[1, 2]]", "[1, 2]", "Correct. It was proved"),
        ("[1.57, 2]", "[pi/2, 2]", "Correct. It is right to the digits given"),
    ],
)
def test_check_compares_entries(claim, truth, expected_text):
    assert str(symm.check(claim, truth)).startswith(expected_text)


def test_check_does_not_claim_proof_in_symbolic_dimension():
    model = "x ~ G(dim=d); e ~ Normal(0, s); y = dot(x, beta0) + e"
    least_squares = symm.derive("(y - dot(x, beta))^2", model, "beta")
    verdict = least_squares.check(variance="s^2*Sigma^-1")
    assert (verdict.status, verdict.proved) == ("correct", False)
    assert least_squares.check(variance="s^2*I").status == "incorrect"
