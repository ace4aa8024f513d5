"""Python."""

import keyword
import re
import warnings
from pathlib import Path

import tree_sitter_python
from tree_sitter import Node

from ingest.languages.base import Language


def _is_comment(node: Node) -> bool:
    if node.type == "expression_statement":
        return all(child.type in ("string", "concatenated_string") for child in node.children)
    return node.type == "comment"


def _is_valid(code: str) -> bool:
    """tree-sitter accepts Python 2 and most faults of indentation. Nothing is run here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "program", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def _reformat(code: str) -> str | None:
    import black

    try:
        return black.format_str(code, mode=black.Mode())
    except Exception:  # On odd input black raises anything from KeyError to AssertionError.
        return None


PYTHON = Language(
    title="Python",
    spellings=re.compile(r"py|py3|python ?[\d.]*|pypy3?", re.IGNORECASE),
    suffix=".py",
    grammar=tree_sitter_python.language,
    packages=("tree-sitter-python", "black"),
    keywords=frozenset([*keyword.kwlist, "match", "case"]),
    is_comment=_is_comment,
    names=frozenset({"identifier"}),
    strings=frozenset({"string"}),
    loops=frozenset({"for_statement", "while_statement"}),
    assignments={
        "assignment": ("left", "right"),
        "augmented_assignment": ("left", "right"),
        "for_statement": ("left", "right"),
        "for_in_clause": ("left", "right"),
        "named_expression": ("name", "value"),
        "default_parameter": ("name", "value"),
        "typed_default_parameter": ("name", "value"),
    },
    is_valid=_is_valid,
    reformat=_reformat,
    security_rules=Path(__file__).with_name("python_rules.yml"),
)
