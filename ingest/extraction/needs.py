"""Which of a reply's statements its answer needs, and which are only a demonstration."""

import ast
import builtins
from collections.abc import Iterable

from ingest.extraction.statements import DEFINITIONS, IMPORTS, Statement

_INTERACTION = {"print", "input", "exit", "quit"}
_SETTINGS = ("setrecursionlimit(", "getcontext()", "set_int_max_str_digits(", "stack_size(")
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)

Block = list[Statement]


def needed_by_function(
    answer: Block, others: list[Block], entry: str, also_wanted: Iterable[str]
) -> list[Statement]:
    """Return the statements that define `entry` and all it needs, in an order that runs.

    `others` are the reply's other blocks, the one to prefer first.
    """
    usable = [_without_demo(block, entry) for block in [answer, *others]]
    always = [statement for statement in usable[0] if _always_kept(statement)]
    kept = _closure(usable, always, {entry, *also_wanted})
    return [each for block in reversed(usable) for each in block if each in kept]


def needed_by_script(answer: Block, earlier: list[Block]) -> list[Statement]:
    """Return the statements of earlier blocks that the answer uses without defining."""
    kept = _closure([answer, *earlier], answer, set())
    return [each for block in reversed(earlier) for each in block if each in kept]


def _closure(blocks: list[Block], roots: Block, names: set[str]) -> set[Statement]:
    """Follow names to their statements. A name comes from the first block that binds it."""
    writers: dict[str, list[Statement]] = {}
    bound: set[str] = set()
    for block in blocks:
        modules = {name for each in block if _only_imports(each.node) for name in each.binds}
        functions = {each.node.name: each for each in block if isinstance(each.node, DEFINITIONS)}
        for statement in block:
            changed = _changes(statement, functions) - modules - vars(builtins).keys()
            for name in (statement.binds | changed) - bound:
                writers.setdefault(name, []).append(statement)
        bound.update(*(statement.binds for statement in block))
    stars = [each for block in blocks for each in block if _imports_everything(each.node)]

    kept = {*roots, *stars}
    pending = names.union(*(statement.uses for statement in roots))
    while pending:
        for statement in writers.pop(pending.pop(), []):
            kept.add(statement)
            pending |= statement.uses
    return kept


def _changes(statement: Statement, functions: dict[str, Statement]) -> set[str]:
    """The names whose values it may alter without binding them, as `table[0] = 1` does."""
    node = statement.node
    if isinstance(node, DEFINITIONS):  # As in @parse.register.
        attributes = [n for each in node.decorator_list for n in ast.walk(each)]
        return {ast.unparse(n.value) for n in attributes if isinstance(n, ast.Attribute)}
    if isinstance(node, _ASSIGNMENTS) and statement.binds:
        return set()
    called = [functions[name].uses for name in statement.uses & functions.keys()]
    stored_into = {
        ast.unparse(each.value)
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
    }
    return (statement.uses.union(*called) - functions.keys()) | stored_into


def _without_demo(block: Block, entry: str) -> Block:
    demo_names = {entry, *_INTERACTION}
    # A function that calls the answer, such as main, makes a demonstration of whatever calls it.
    for statement in block * 2:
        if isinstance(statement.node, DEFINITIONS) and statement.uses & (demo_names - {"print"}):
            demo_names |= statement.binds
    return [statement for statement in block if not _is_demo(statement, demo_names)]


def _is_demo(statement: Statement, demo_names: set[str]) -> bool:
    node = statement.node
    if isinstance(node, DEFINITIONS) or _only_imports(node):
        return False
    if isinstance(node, _ASSIGNMENTS):  # Such a statement runs only if its name is needed.
        stores_a_result = not statement.binds and isinstance(node.value, ast.Call)
        return "input" in statement.uses or (stores_a_result and bool(statement.uses & demo_names))
    if isinstance(node, ast.If) and "__name__" in statement.uses:
        return True
    checks = any(isinstance(each, ast.Assert) for each in ast.walk(node))
    return checks or isinstance(node, ast.Raise) or bool(statement.uses & demo_names)


def _always_kept(statement: Statement) -> bool:
    if isinstance(statement.node, ast.ImportFrom):
        return statement.node.module == "__future__"
    is_simple = isinstance(statement.node, ast.Expr | ast.Assign)
    return is_simple and any(setting in statement.source for setting in _SETTINGS)


def _only_imports(node: ast.stmt) -> bool:
    if isinstance(node, ast.Try):
        return all(isinstance(each, IMPORTS) for each in node.body)
    return isinstance(node, IMPORTS)


def _imports_everything(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
