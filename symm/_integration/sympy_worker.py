"""The script that runs SymPy's general integrator in a killable process. It must not import symm."""

import pickle
import sys

import sympy as sp


def main() -> None:
    """Read pickled integrals from stdin, and write each result as it is ready, up to the first unsolved one."""
    for integral in pickle.load(sys.stdin.buffer):
        result = integral.doit()
        sys.stdout.buffer.write(pickle.dumps(result))
        sys.stdout.buffer.flush()
        if result.has(sp.Integral, sp.Sum):
            break


if __name__ == "__main__":
    main()
