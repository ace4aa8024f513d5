"""Top-level Python statements, and the names that each defines and uses."""

import ast
import symtable
import warnings
from dataclasses import dataclass
from functools import cached_property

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
    def binds(self) -> set[str]:
        if isinstance(self.node, DEFINITIONS):
            return {self.node.name}
        symbols = self._scopes[0].get_symbols() if self._scopes else []
        return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}

    @cached_property
    def uses(self) -> set[str]:
        """The global names that it reads, or that its functions read or rebind."""
        augmented = self.binds if isinstance(self.node, ast.AugAssign) else set()
        return augmented | {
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
