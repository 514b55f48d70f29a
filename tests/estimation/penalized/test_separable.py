import pytest

import symm

TABLE = {"x": [[1, 0], [0, 1], [1, 1]], "y": [1, 2, 4]}


def test_kink_in_loss_is_treated_as_penalty():
    assert symm.fit("(x - theta)^2 + 3*abs(theta)", [0, 2]).estimate[0] == 0
    assert symm.fit("(x - theta)^2 + abs(theta)", [0, 2]).estimate[0] == pytest.approx(0.5)


@pytest.mark.parametrize("penalty", ["beta^2", "sum(beta^2)", "dot(beta, beta)", "norm(beta)^2", "norm(beta, 2)^2"])
def test_ridge_spellings_solve_normal_equations(penalty):
    result = symm.fit("(y - dot(x, beta))^2", TABLE, "beta", penalty=penalty)
    assert result.estimate == pytest.approx([19 / 24, 25 / 24])


@pytest.mark.parametrize(
    ("penalty", "message"),
    [
        ("[1, beta]", "must be one expression"),
        ("lam*abs(beta)", "The penalty has lam"),
        ("norm(beta, 2)", "sum of terms in one coefficient each"),
        ("norm(beta, 1) <= 2", "Only a count can be bounded"),
        ("norm(beta, 0) < 0", "Only a count can be bounded"),
    ],
)
def test_fit_rejects_invalid_penalty(penalty, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.fit("(y - dot(x, beta))^2", TABLE, "beta", penalty=penalty)


@pytest.mark.parametrize("criterion", [symm.equations("x - theta"), "(x1 - x2 - theta)^2"])
def test_penalty_requires_rowwise_loss(criterion):
    with pytest.raises(symm.ModelError, match="`penalty` requires a loss of one observation"):
        symm.fit(criterion, [1, 2], penalty="theta^2")
