"""Top-level Python statements, and the names that each defines and uses."""

import ast
import symtable
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from ingest.limits import PROGRAM

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    source: str
    layout: str
    """The source with the comments and blank lines above it."""

    @cached_property
    def binds(self) -> frozenset[str]:
        if isinstance(self.node, DEFINITIONS):
            return frozenset([self.node.name])
        return _names_in(self.source).bound

    @cached_property
    def uses(self) -> frozenset[str]:
        """The global names that it reads, or that its functions read or rebind."""
        used = _names_in(self.source).used
        return used | self.binds if isinstance(self.node, ast.AugAssign) else used

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))


class _Names(NamedTuple):
    bound: frozenset[str]
    used: frozenset[str]


@lru_cache(maxsize=256)  # Replies repeat themselves, and each other.
def _names_in(source: str) -> _Names:
    try:
        with warnings.catch_warnings(action="ignore"):
            scopes = [symtable.symtable(source, "reply", "exec")]
    except NOT_PYTHON:
        return _Names(frozenset(), frozenset())
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [scope.get_symbols() for scope in scopes]
    return _Names(
        frozenset(s.get_name() for s in symbols[0] if s.is_assigned() or s.is_imported()),
        frozenset(
            symbol.get_name()
            for symbol in chain.from_iterable(symbols)
            if (symbol.is_global() and symbol.is_referenced()) or symbol.is_declared_global()
        ),
    )


def parse(text: str) -> list[Statement] | None:
    """Return the statements of text that is Python from start to end, or None."""
    try:
        return statements_of(text)
    except NOT_PYTHON:
        return None


def statements_of(text: str) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        nodes = ast.parse(text).body
    lines = text.split("\n")
    statements = []
    previous_end = 0
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        end = node.end_lineno or node.lineno
        if node.col_offset or (following and following.lineno == end):  # Joined by semicolons.
            source = layout = ast.unparse(node)
        else:
            start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            source = "\n".join(lines[start - 1 : end])
            layout = "\n".join(lines[previous_end:end])
        if len(source) > PROGRAM.most:  # Python takes quadratic time to list its names.
            raise ValueError("a statement is too long")
        statements.append(Statement(node, source, layout))
        previous_end = end
    return statements


def joined(statements: list[Statement]) -> str:
    return "".join(statement.layout + "\n" for statement in statements).lstrip("\n")


def has_a_body(node: ast.stmt) -> bool:
    """Tell a function from a repeated signature, whose body is a docstring, `pass` or `...`."""
    return not isinstance(node, ast.FunctionDef) or not all(
        isinstance(each, ast.Pass)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in node.body
    )
