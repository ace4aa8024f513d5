"""The top-level statements in a stretch of text, and the names that each defines and uses."""

import ast
import re
import symtable
import textwrap
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
CODE_START = re.compile(r"^([ \t]*)(?:def|class|import|from) \w", re.MULTILINE)

_CONTINUES = re.compile(r"[\s)\]}#]|$|(?:else|elif|except|finally)\b")
_STARTS_A_DEFINITION = re.compile(r"(?:async\s+def|def)\s+\w+\s*(?:\(|$)|class\s+\w+\s*[:(]|@\w")
_LEFT_OPEN = ("unterminated triple-quoted", "was never closed")
# Each further piece costs a parse of those before it, so a reply of open brackets must not get far.
_MAX_PIECES_IN_A_STATEMENT = 100
_MAX_LEFT_OPEN = 10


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
    position = left_open = 0
    while position < len(pieces):
        reach = _MAX_PIECES_IN_A_STATEMENT if left_open < _MAX_LEFT_OPEN else 1
        found, tried = _parse_from(pieces[position : position + reach])
        left_open += tried > 1 and not found
        broken = broken or (not found and bool(_STARTS_A_DEFINITION.match(pieces[position])))
        statements += found
        position += tried if found else 1
    return Salvage([each for each in statements if not _reads_as_prose(each.node)], broken)


def flush_left(text: str) -> str:
    """Undo the indentation of code in a list item or amid prose, or a stray leading space."""
    text = textwrap.dedent(text)
    if re.match(r" \S", text):
        return text[1:]
    margins = [found[1] for found in CODE_START.finditer(text)]
    if margins and all(margins) and parse(text) is None:
        return re.sub(rf"(?m)^{min(margins, key=len)}", "", text)
    return text


def joined(statements: list[Statement]) -> str:
    return "".join(statement.layout + "\n" for statement in statements).lstrip("\n")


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
    """Parse the first piece, with those after it while a string or bracket is open. Count them."""
    count = 0
    for count in range(1, len(pieces) + 1):
        try:
            return _statements("\n".join(pieces[:count])), count
        except SyntaxError as error:
            if not any(fault in error.msg for fault in _LEFT_OPEN):
                break
        except (ValueError, RecursionError, MemoryError):
            break
    return [], count


def _reads_as_prose(node: ast.stmt) -> bool:
    """Say whether it only happens to parse, like `Output: 5` or a lone word."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None or ast.unparse(node.target).istitle()
    return isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call | ast.ListComp)
