"""Parsing the source code that a problem holds."""

import ast
import warnings

from ingest.extraction.statements import NOT_PYTHON
from ingest.languages.base import Language
from ingest.limits import NESTING, TEXT, check_tree
from warehouse.errors import BadInputError


def parsed(source: str | bytes, what: str) -> ast.Module:
    TEXT.check(len(source), what)
    try:
        module = _parse(source)
    except (RecursionError, MemoryError) as error:  # Either is how the parser gives up.
        raise NESTING.error(f"the nesting of {what}") from error
    except (SyntaxError, ValueError) as error:
        line = f" at line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise BadInputError(
            f"{what} is not valid Python{line}: {getattr(error, 'msg', error)}.",
            "correct its source.",
        ) from error
    check_tree(module, what, ast.iter_child_nodes)
    return module


def parsed_if_python(source: str) -> ast.Module | None:
    """The tree may be of any depth."""
    try:
        return _parse(source)
    except NOT_PYTHON:
        return None


def top_level(reference: str) -> list[ast.stmt]:
    """A reference that does not parse is no error here: it is listed among those that fail."""
    module = parsed_if_python(reference)
    return module.body if module else []


def check_braces(source: str, what: str, language: Language) -> None:
    """Refuse code in a language with braces that could not be read in good time."""
    if not language.can_parse_soon(source):
        raise BadInputError(f"{what} is not valid {language.title}.", "correct its source.")
    check_tree(language.parse(source), what, lambda node: node.named_children)


def _parse(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # Such as of an unknown escape in a string.
        return ast.parse(source)
