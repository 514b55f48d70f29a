"""The command `symm check`, and the commands that produce the results that it checks."""

import json

import pytest

from symm._cli.main import main

MEDIAN_ARGUMENTS = ("abs(x - theta)", "Normal(mu, sigma)")


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        (("check", *MEDIAN_ARGUMENTS, "--variance", "πσ²/2"), 0),
        (("check", "-x", "x"), 1),
        (("derive", "(x - theta)^2", "Cauchy(0, 1)"), 2),
    ],
)
def test_exit_status_reports_outcome(arguments, expected_status):
    assert main(arguments) == expected_status


@pytest.mark.parametrize(("options", "expected"), [((), "πσ²/2"), (("--latex",), r"\frac{\pi \sigma^{2}}{2}")])
def test_derive_prints_variance(options, expected, capsys):
    main(["derive", *MEDIAN_ARGUMENTS, *options])
    assert expected in capsys.readouterr().out


def test_derive_prints_json_at_constants(capsys):
    main(["derive", *MEDIAN_ARGUMENTS, "--json", "--at", "sigma=2"])
    assert json.loads("".join(capsys.readouterr()))["variance"] == "2*pi"


def test_simulate_prints_agreement_as_json(capsys):
    main(["simulate", *MEDIAN_ARGUMENTS, "--at", "mu=0", "sigma=1", "--seed", "1", "--json"])
    assert json.loads("".join(capsys.readouterr()))["agrees"]
