"""Exit statuses, error output and JSON of the command line."""

import json

import pytest

from symm._cli.main import main

MEDIAN = ("abs(x - theta)", "Normal(mu, sigma)")


@pytest.fixture
def run_json(capsys):
    def run_command(*arguments):
        main([*arguments, "--json"])
        return json.loads(capsys.readouterr().out)

    return run_command


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("derive", *MEDIAN, "--at", "sigma"), "Write --at sigma=VALUE"),
        (("check", "x + 1"), "Give a claim and the truth"),
        (("simulate", *MEDIAN), "--at mu=..., sigma=..."),
    ],
)
def test_refusal_goes_to_stderr_with_status_2(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_derive_serializes_matrices(run_json):
    result = run_json(
        "derive", "--equations", "x - m; (x - m)^2 - v", "Normal(a, s)", "--params", "m", "v", "--at", "a=1,s=2"
    )
    assert result["theta0"] == ["1", "4"]
    assert result["variance"] == [["4", "0"], ["0", "32"]]
    assert result["values"]["variance"] == [[4, 0], [0, 32]]


def test_simulate_serializes_each_sample_size(run_json):
    runs = run_json("simulate", "--likelihood", "Poisson(lam)", "--at", "lam=3", "-n", "20", "40", "--reps", "50")
    assert [(run["n"], run["derived"]) for run in runs] == [(20, 3), (40, 3)]


def test_check_serializes_each_claim(run_json):
    verdict = run_json("check", *MEDIAN, "--theta0", "mu", "--J", "2")
    assert {name: part["status"] for name, part in verdict["parts"].items()} == {"theta0": "correct", "J": "incorrect"}
