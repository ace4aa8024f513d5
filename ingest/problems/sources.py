"""Parsing the Python source that a problem holds."""

import ast
import warnings

from warehouse.errors import BadInputError


def parsed(source: str | bytes, what: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as of an unknown escape in a string.
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError) as error:
        line = f" at line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise BadInputError(
            f"{what} is not valid Python{line}: {error.args[0]}.", "correct its source."
        ) from error


def top_level(reference: str) -> list[ast.stmt]:
    """A reference that does not parse is no error here: it is listed among those that fail."""
    try:
        return parsed(reference, "the reference").body
    except BadInputError:
        return []
