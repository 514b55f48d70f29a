"""`python -m symm`."""

import sys

from symm._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
