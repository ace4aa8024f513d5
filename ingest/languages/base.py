"""The description of a language, from which reading, extraction, grading and metrics work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from re import Pattern

import tree_sitter
from tree_sitter import Node

from ingest.languages.toolchain import Toolchain

_MOST_READINGS, _BYTES_IN_A_READ = 200, 256


@dataclass(frozen=True)
class Braces:
    """How to find the way around a language that has braces and the comments of C."""

    fence_tags: Pattern[str]
    references: frozenset[str]
    """Nodes whose words can name something that is defined elsewhere."""
    bindings: frozenset[tuple[str, str | None]]
    """Where such a node declares its name instead: its parent's kind, and its field."""
    functions: frozenset[str]
    parameters: frozenset[str]
    """Nodes whose declarations hold in the function around them."""
    scopes: frozenset[str]
    """Nodes whose declarations hold inside them."""
    only_a_name: Pattern[str]
    """Finds a declaration that defines nothing, such as a prototype or an import."""
    a_type: Pattern[str]
    """Finds the definition of a type, which the program and its tests must share."""
    demo_names: frozenset[str]
    """Top-level code that uses one of these is a demonstration."""
    setting: Pattern[str]
    """Finds top-level code that the code after it may depend on without naming it."""
    program: Pattern[str]
    """Finds the sign of a whole program."""
    reads_input: Pattern[str]


@dataclass(frozen=True, eq=False)
class Language:
    """Node kinds and field names are those of the language's tree-sitter grammar."""

    title: str
    spellings: Pattern[str]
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

    # Python has neither: its own parser reads it, and the sandbox's server runs it.
    braces: Braces | None = None
    find_toolchain: Callable[[], Toolchain] | None = None
    """Raises UserError if this machine has none."""

    def parse(self, code: str) -> Node:
        """Give a tree even for broken code."""
        return self._parser().parse(code.encode(errors="replace")).root_node

    def can_parse_soon(self, code: str) -> bool:
        """Some garbage, such as a run of `/*`, makes the parser read to the end again and again."""
        source = code.encode(errors="replace")
        reads_left = _MOST_READINGS * (1 + len(source) // _BYTES_IN_A_READ)

        def read(start: int, _: object) -> bytes:
            nonlocal reads_left
            reads_left -= 1
            return source[start : start + _BYTES_IN_A_READ] if reads_left > 0 else b""

        self._parser().parse(read)
        return reads_left > 0

    def _parser(self) -> tree_sitter.Parser:
        return tree_sitter.Parser(tree_sitter.Language(self.grammar()))
