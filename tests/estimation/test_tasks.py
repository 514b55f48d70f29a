import pytest

import symm


@pytest.mark.parametrize(
    ("loss", "assume", "message"),
    [
        ("(1 - theta)^2", (), "does not involve the data"),
        ("(x - theta)^2", ["theta > 1", "theta < 0"], "contradict each other"),
    ],
)
def test_fit_rejects_invalid_task(loss, assume, message):
    with pytest.raises(symm.ModelError, match=message):
        symm.fit(loss, [1, 2], assume=assume)


def test_derived_fit_requires_constant_values():
    with pytest.raises(symm.ModelError, match=r"\.at\(c=\.\.\.\)"):
        symm.derive("(x - c - theta)^2", "Normal(0, 1)").fit([1, 2])


def test_domain_of_root_includes_zero():
    assert symm.fit("(sqrt(x) - theta)^2", [0, 1, 4]).estimate == pytest.approx([1])
