"""Telling a function's own code from the code that only shows it off or tests it."""

import ast

from ingest.extraction.needs import BUILTINS, Block, is_import, reach_of
from ingest.extraction.statements import DEFINITIONS, Statement

_NEEDS_A_USER = {"input", "exit", "quit", "open", "__name__"}
_NEEDS_A_USER_AS_ATTRIBUTE = {"stdin", "argv", "exit", "main", "testmod"}


def without_demo(block: Block, entry: str) -> Block:
    """Before the function, all is set-up unless it needs a user. After it, most is a demo."""
    definition = position_of(block, entry)
    is_usage = definition is None and any(_calls(each, block, entry) for each in block)
    kept: Block = []
    demo_names: set[str] = set()
    for position, statement in enumerate(block):
        if isinstance(statement.node, DEFINITIONS) or is_import(statement.node):
            is_demo = False
        elif is_usage or statement.uses & demo_names or _needs_a_user(statement, block):
            is_demo = True
        else:
            is_after = definition is not None and position > definition
            is_demo = is_after and _shows_off(statement, block, entry, kept)
        if is_demo:
            demo_names |= statement.binds - BUILTINS.union(*(each.binds for each in kept))
        else:
            kept.append(statement)
    return kept


def position_of(block: Block, entry: str) -> int | None:
    """Return the place of the statement that last defines the name, not just wraps it."""
    for position, statement in reversed(list(enumerate(block))):
        node = statement.node
        is_alias = isinstance(getattr(node, "value", None), ast.Lambda | ast.Name | ast.Call)
        is_conditional = isinstance(node, ast.Try | ast.If) and f"def {entry}(" in statement.source
        if entry in statement.binds and (
            isinstance(node, DEFINITIONS)
            or is_conditional
            or (is_alias and entry not in statement.uses)
        ):
            return position
    return None


def _calls(statement: Statement, block: Block, entry: str) -> bool:
    is_run = not isinstance(statement.node, DEFINITIONS)
    return is_run and any(entry in each.uses for each in reach_of(statement, block))


def _needs_a_user(statement: Statement, block: Block) -> bool:
    nodes = ast.walk(statement.node)
    if any(getattr(node, "attr", None) in _NEEDS_A_USER_AS_ATTRIBUTE for node in nodes):
        return True
    return any(each.uses & _NEEDS_A_USER for each in reach_of(statement, block))


def _shows_off(statement: Statement, block: Block, entry: str, earlier: Block) -> bool:
    if isinstance(statement.node, ast.Assign) and entry in statement.binds:
        return False  # It wraps the function, as a cache does.
    nodes = [node for each in reach_of(statement, block) for node in ast.walk(each.node)]
    callees = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
    if isinstance(statement.node, ast.Assign) and entry in statement.uses and entry not in callees:
        return bool(statement.binds)  # `add.step = 3` sets it up, and `candidate = add` does not.
    if entry in callees or "print" in callees or any(isinstance(n, ast.Assert) for n in nodes):
        return True
    # A demo's variable may share its name with one that the function uses.
    rebound = statement.binds & BUILTINS.union(*(each.binds for each in earlier))
    shown = [
        each.uses for each in block if not isinstance(each.node, DEFINITIONS) and entry in each.uses
    ]
    return isinstance(statement.node, ast.Raise) or bool(rebound & BUILTINS.union(*shown))
