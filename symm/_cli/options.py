"""The options that several commands share."""

import argparse
from collections.abc import Sequence

from symm._api.derivation import Derivation
from symm._api.derive import derive, equations, likelihood
from symm.errors import NotationError

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def create_command_parser(commands: Commands, name: str, summary: str, example: str) -> argparse.ArgumentParser:
    """Add the command `name` with `--assume`, `--params` and the output formats, and return its parser."""
    parser = commands.add_parser(name, help=summary, description=summary, epilog=f"Example: symm {name} {example}")
    parser.add_argument("--assume", action="extend", nargs="+", default=[], metavar="CONDITION", help="such as 'k > 0'")
    parser.add_argument("--params", action="extend", nargs="+", metavar="NAME", help="the parameters (default: theta)")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--latex", action="store_true", help="print a LaTeX fragment")
    formats.add_argument("--document", action="store_true", help="print a complete LaTeX document")
    formats.add_argument("--json", action="store_true", help="print JSON")
    return parser


def add_problem_arguments(
    parser: argparse.ArgumentParser, loss_metavar: str = "loss", model_metavar: str = "model"
) -> None:
    """Add the arguments that `derive_problem` reads."""
    parser.add_argument(
        "loss",
        metavar=loss_metavar,
        help="a loss; with --equations, estimating functions separated by ';'; with --likelihood, a family",
    )
    parser.add_argument("model", metavar=model_metavar, nargs="?", help="such as 'x ~ Normal(mu, sigma)' or 'x ~ F'")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--equations", action="store_true", help="read the first argument as estimating equations")
    kinds.add_argument("--likelihood", action="store_true", help="read the first argument as a family")
    parser.add_argument(
        "--at", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help="values of constants"
    )


def derive_problem(args: argparse.Namespace) -> Derivation:
    """Return the derivation that the arguments of `add_problem_arguments` describe."""
    criterion = args.loss
    if args.equations:
        criterion = equations(args.loss.split(";"))
    elif args.likelihood:
        criterion = likelihood(args.loss)
    return derive(criterion, args.model, args.params, assume=args.assume).at(parse_assignments(args.at))


def parse_assignments(arguments: Sequence[str]) -> dict[str, str]:
    """Return the value text of each NAME=VALUE. One argument may hold several, separated by commas."""
    values = {}
    for argument in arguments:
        for assignment in argument.split(",") if argument.count("=") > 1 else [argument]:
            name, _, value = assignment.partition("=")
            if not value.strip():
                raise NotationError(f"Write --at {name.strip()}=VALUE.")
            values[name.strip()] = value
    return values
