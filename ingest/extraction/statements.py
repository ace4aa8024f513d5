"""The top-level statements in a stretch of text, and the names that each defines and uses."""

import ast
import re
import symtable
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_CONTINUES = re.compile(r"[\s)\]}#]|$|(?:else|elif|except|finally)\b")
_STARTS_A_DEFINITION = re.compile(r"(?:async\s+def|def)\s+\w+\s*(?:\(|$)|class\s+\w+\s*[:(]|@\w")
_LEFT_OPEN = ("unterminated triple-quoted", "was never closed")
# Each further piece costs a parse of all those before it, so a whole reply is never tried.
_MAX_PIECES_IN_A_STATEMENT = 40


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    source: str
    layout: str
    """The source with the comments and blank lines above it."""

    @cached_property
    def binds(self) -> set[str]:
        if isinstance(self.node, DEFINITIONS):
            return {self.node.name}
        symbols = self._scopes[0].get_symbols() if self._scopes else []
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @cached_property
    def uses(self) -> set[str]:
        """The global names that it reads, or that its functions read or rebind."""
        return {
            symbol.get_name()
            for scope in self._scopes
            for symbol in scope.get_symbols()
            if (symbol.is_global() and symbol.is_referenced()) or symbol.is_declared_global()
        }

    @cached_property
    def _scopes(self) -> list[symtable.SymbolTable]:
        try:
            with warnings.catch_warnings(action="ignore"):
                scopes = [symtable.symtable(self.source, "reply", "exec")]
        except (SyntaxError, RecursionError, MemoryError):
            return []
        for scope in scopes:
            scopes += scope.get_children()
        return scopes


class Salvage(NamedTuple):
    statements: list[Statement]
    has_broken_definition: bool


def parse(text: str) -> list[Statement] | None:
    """Return the statements of text that is Python from start to end, or None."""
    try:
        return _statements(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def salvage(text: str) -> Salvage:
    """Return the statements that stand among prose, output or a broken end."""
    if (whole := parse(text)) is not None:
        return Salvage(whole, False)
    pieces = _pieces(text)
    statements: list[Statement] = []
    broken = False
    position = 0
    while position < len(pieces):
        found, taken = _parse_from(pieces[position : position + _MAX_PIECES_IN_A_STATEMENT])
        broken = broken or (not found and bool(_STARTS_A_DEFINITION.match(pieces[position])))
        statements += found
        position += taken
    return Salvage([each for each in statements if not _reads_as_prose(each.node)], broken)


def _statements(text: str) -> list[Statement]:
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
        statements.append(Statement(node, source, layout))
        previous_end = end
    return statements


def _pieces(text: str) -> list[str]:
    """Split before each line that could begin a top-level statement."""
    pieces: list[list[str]] = []
    for line in text.split("\n"):
        if not pieces or not (_CONTINUES.match(line) or pieces[-1][-1].startswith("@")):
            pieces.append([])
        pieces[-1].append(line)
    return ["\n".join(lines) for lines in pieces]


def _parse_from(pieces: list[str]) -> tuple[list[Statement], int]:
    """Parse the first piece, with those after it if a string or bracket in it is still open."""
    for count in range(1, len(pieces) + 1):
        try:
            return _statements("\n".join(pieces[:count])), count
        except SyntaxError as error:
            if not any(fault in error.msg for fault in _LEFT_OPEN):
                break
        except (ValueError, RecursionError, MemoryError):
            break
    return [], 1


def _reads_as_prose(node: ast.stmt) -> bool:
    """Say whether it only happens to parse, like `Output: 5` or a lone word."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None or ast.unparse(node.target).istitle()
    return isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call | ast.ListComp)
