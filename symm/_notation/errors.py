"""Constructors of `NotationError` that show the offending text."""

from symm.errors import NotationError

_EXCERPT_RADIUS = 40  # characters on either side of the caret


def create_syntax_error(text: str, offset: int, message: str) -> NotationError:
    """Return an error with `message`, an excerpt of `text`, and a caret under the character at `offset`."""
    start = max(offset - _EXCERPT_RADIUS, 0)
    excerpt = "".join(char if char.isprintable() else " " for char in text[start : offset + _EXCERPT_RADIUS])
    indentation = " " * (offset - start)
    return NotationError(f"{message}\n    {excerpt}\n    {indentation}^")


def create_ambiguity_error(subject: str, *readings: str) -> NotationError:
    """Return an error that calls `subject` ambiguous and lists the unambiguous `readings`."""
    alternatives = " or ".join(f"`{reading}`" for reading in readings)
    return NotationError(f"{subject} is ambiguous. Write {alternatives}.")
