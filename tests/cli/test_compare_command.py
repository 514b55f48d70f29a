"""The command `symm compare`."""

import json

from symm._cli.main import main


def test_compare_prints_efficiencies_as_json(capsys):
    losses = ["mean:(x - theta)^2", "median:abs(x - theta)"]
    assert main(["compare", *losses, "--under", "Laplace(0, 1)", "--reference", "mean", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["median"] == {"Laplace(0, 1)": "2"}
