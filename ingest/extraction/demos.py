"""Telling a function's own code from the code that only shows it off or tests it."""

import ast

from ingest.extraction.needs import BUILTINS, Block, is_import, reach_of
from ingest.extraction.statements import DEFINITIONS, Statement

_NEEDS_A_USER = {"input", "exit", "quit", "open"}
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


def with_module_set_up(kept: Block, block: Block, names: set[str]) -> Block:
    """Put back what looked like a demo, but gives a module a name or a value that it needs."""
    definitions = [each for each in block if isinstance(each.node, DEFINITIONS)]
    owners = names.union(*(each.binds | each.uses for each in definitions))
    chosen = {*kept, *(each for each in block if _assigns_into(each) & owners)}
    while True:
        missing = names.union(*(each.uses for each in chosen))
        missing -= BUILTINS.union(*(each.binds for each in chosen))
        first = next((each for each in block if each.binds & missing), None)
        if first is None:
            return [each for each in block if each in chosen]
        chosen.add(first)


def _assigns_into(statement: Statement) -> set[str]:
    """Return `Money` for `Money.ZERO = Money(0)`, and `RATES` for `RATES["a"] = rate(1)`."""
    targets = statement.node.targets if isinstance(statement.node, ast.Assign) else []
    parts = [each for each in targets if isinstance(each, ast.Attribute | ast.Subscript)]
    return {each.value.id for each in parts if isinstance(each.value, ast.Name)}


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
    reached = reach_of(statement, block)
    return any(each.uses & _NEEDS_A_USER or _is_guarded(each) for each in reached)


def _is_guarded(statement: Statement) -> bool:
    """A main guard compares `__name__`. A logger is only named after it."""
    comparisons = (node for node in ast.walk(statement.node) if isinstance(node, ast.Compare))
    return "__name__" in statement.uses and any(
        getattr(side, "id", "") == "__name__"
        for each in comparisons
        for side in [each.left, *each.comparators]
    )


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
