"""`symm simulate`."""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np

from symm._cli.options import Commands, add_problem_arguments, create_command_parser, derive_problem

_JSON_FIELDS = (
    "n",
    "seed",
    "failed",
    "agrees",
    "derived",
    "variance",
    "variance_error",
    "bias",
    "bias_error",
    "coverage",
    "coverage_error",
    "remainder",
)


def add_command(commands: Commands) -> None:
    """Register the command."""
    summary = "Compare the derived limit with repeated fits."
    parser = create_command_parser(commands, "simulate", summary, '"abs(x - theta)" "Normal(0, 1)" -n 200')
    add_problem_arguments(parser)
    parser.add_argument("-n", "--n", type=int, nargs="+", default=[1000], help="sample sizes")
    parser.add_argument("--reps", type=int, default=2000, help="the number of replicates")
    parser.add_argument("--seed", type=int, help="the seed of the random numbers")
    parser.add_argument("--jobs", "--n-jobs", type=int, default=1, help="the number of processes; -1 for all cores")
    parser.set_defaults(run_command=_run_simulation, to_json=_serialize_simulation)


def _run_simulation(args: argparse.Namespace) -> Any:
    sample_sizes = args.n if len(args.n) > 1 else args.n[0]
    return derive_problem(args).simulate(sample_sizes, args.reps, args.seed, args.jobs)


def _serialize_simulation(simulation: Any) -> Any:
    if isinstance(simulation, Sequence):
        return list(map(_serialize_simulation, simulation))
    return {name: np.asarray(getattr(simulation, name)).tolist() for name in _JSON_FIELDS}
