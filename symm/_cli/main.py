"""The entry point of `symm` and `python -m symm`."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from symm._checking.verdict import Verdict
from symm._cli import check, compare, derive, simulate
from symm.errors import SymmError

EXIT_NOT_CORRECT = 1
EXIT_REFUSED = 2
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    args = _build_parser().parse_args(list(map(_escape_formula, sys.argv[1:] if argv is None else argv)))
    try:
        result = args.run_command(args)
        print(_format_result(result, args))
    except SymmError as error:
        # A remedy that names `.at(…)` is given as the equivalent option.
        print("symm:", re.sub(r"\.at\((.*?)\)", r"--at \1", str(error)), file=sys.stderr)
        return EXIT_REFUSED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return EXIT_NOT_CORRECT if isinstance(result, Verdict) and not result else 0


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="symm", description="Derive, check and simulate the asymptotics of M-estimators."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for module in (derive, simulate, compare, check):
        module.add_command(commands)
    return parser


def _escape_formula(argument: str) -> str:
    """Prefix a space to a formula that starts with a minus sign, so that argparse does not read it as an option."""
    is_option = argument.startswith("--") or argument in ("-h", "-n")
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def _format_result(result: Any, args: argparse.Namespace) -> str:
    if args.json:
        return json.dumps(args.to_json(result), indent=2, ensure_ascii=False)
    if args.latex or args.document:
        return result.latex(document=args.document)
    return str(result)
