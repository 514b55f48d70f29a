"""The lexer and parser: text to SymPy, without executing the input."""
