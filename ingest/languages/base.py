"""The description of a language, from which every metric works."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node


@dataclass(frozen=True, eq=False)
class Language:
    """Node kinds and field names are those of the language's tree-sitter grammar."""

    suffix: str
    grammar: Callable[[], object]
    packages: tuple[str, ...]
    """The packages whose upgrade could change a measurement."""
    keywords: frozenset[str]
    is_comment: Callable[[Node], bool]
    """Whether a node is a comment or documentation."""
    names: frozenset[str]
    strings: frozenset[str]
    """Nodes that are one value, whatever their children."""
    loops: frozenset[str]
    assignments: Mapping[str, tuple[str, str]]
    """For each node that gives names a value, the fields of the names and of the value."""
    is_valid: Callable[[str], bool] | None = None
    """The language's own parser, where tree-sitter is too forgiving."""
    reformat: Callable[[str], str | None] | None = None
    security_rules: Path | None = None
