"""The command line: arguments and output, with one module for each command."""
