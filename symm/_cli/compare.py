"""`symm compare`."""

import argparse
from collections.abc import Sequence
from typing import Any

from symm._cli.options import Commands, create_command_parser
lazy from symm._api.compare import Comparison, compare


def add_command(commands: Commands) -> None:
    """Register the command."""
    example = '"(x - theta)^2" "abs(x - theta)" --under "Normal(0, 1)" "Laplace(0, 1)"'
    parser = create_command_parser(commands, "compare", "Tabulate variances or efficiencies.", example)
    parser.add_argument("losses", nargs="+", metavar="LOSS", help="a loss, or LABEL:LOSS")
    parser.add_argument(
        "--under",
        "--models",
        action="extend",
        nargs="+",
        required=True,
        metavar="MODEL",
        help="a model, or LABEL:MODEL",
    )
    parser.add_argument(
        "--reference", type=str.strip, metavar="LOSS-OR-LABEL", help="show efficiencies relative to this"
    )
    parser.add_argument("--standardize", action="store_true", help="divide each variance by its squared limit")
    parser.add_argument("--component", help="the parameter to compare")
    parser.add_argument("--digits", type=int, help="round to this many decimals")
    parser.set_defaults(run_command=_run_comparison, to_json=_serialize_comparison)


def _run_comparison(args: argparse.Namespace) -> Comparison:
    return compare(
        _parse_labels(args.losses),
        _parse_labels(args.under),
        reference=args.reference,
        component=args.component,
        standardize=args.standardize,
        params=args.params,
        assume=args.assume,
        digits=args.digits,
    )


def _parse_labels(arguments: Sequence[str]) -> dict[str, str]:
    """Return the text of each LABEL:TEXT by its label. Without a colon, the text is its own label."""
    return {argument.partition(":")[0].strip(): argument.rpartition(":")[2] for argument in arguments}


def _serialize_comparison(table: Comparison) -> dict[str, Any]:
    reasons = table.reasons
    return {
        criterion: {model: reasons.get((criterion, model)) or str(table[criterion, model]) for model in table.models}
        for criterion in table.criteria
    }
