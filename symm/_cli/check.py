"""`symm check`."""

import argparse
from typing import Any

from symm._asymptotics.result import QUANTITIES
from symm._checking.verdict import Verdict
from symm._cli.options import Commands, add_problem_arguments, create_command_parser, derive_problem, parse_assignments
from symm._report.printers.text import format_text
from symm.errors import NotationError
lazy from symm._api.check import check


def add_command(commands: Commands) -> None:
    """Register the command."""
    summary = (
        "Check a claim against a formula, or against the derivation for a loss and a model. "
        "The exit status is 0 if it is correct, and 1 if not."
    )
    parser = create_command_parser(
        commands, "check", summary, '"abs(x - theta)" "Normal(mu, sigma)" --variance "πσ²/2"'
    )
    add_problem_arguments(parser, loss_metavar="claim-or-loss", model_metavar="truth-or-model")
    for name in QUANTITIES:
        parser.add_argument(f"--{name}", metavar="CLAIM", help=f"the claimed {name}")
    parser.set_defaults(run_command=_run_check, to_json=_serialize_verdict)


def _run_check(args: argparse.Namespace) -> Verdict:
    if claims := {name: claim for name in QUANTITIES if (claim := getattr(args, name)) is not None}:
        return derive_problem(args).check(**claims)
    claim, truth = args.loss, args.model
    if truth is None:
        raise NotationError("Give a claim and the truth, or a loss and a model with a claim such as --variance.")
    equalities = [f"{name} == {value}" for name, value in parse_assignments(args.at).items()]
    return check(claim, truth, assume=[*args.assume, *equalities])


def _serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    summary = {"status": verdict.status, "proved": verdict.proved, "rounded": verdict.rounded, "hint": verdict.hint}
    if verdict.parts:
        return {**summary, "parts": {name: _serialize_verdict(part) for name, part in verdict.parts.items()}}
    point = {str(symbol): str(value) for symbol, value in verdict.point.items()}
    return {**summary, "reading": format_text(verdict.reading), "point": point}
