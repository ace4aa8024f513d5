"""Following the names that an answer uses to the statements that give them their values."""

import ast
import builtins

from ingest.extraction.statements import DEFINITIONS, IMPORTS, Statement

Block = list[Statement]

BUILTINS = frozenset(vars(builtins))


def needed(blocks: list[Block], roots: Block, names: set[str]) -> Block:
    """Return the roots and all that they and the names need, in an order that runs.

    A name comes from the first block that defines it, so the answer's own block goes first.
    """
    writers: dict[str, Block] = {}
    defined: set[str] = set()
    for block in blocks:
        modules = {name for each in block if is_import(each.node) for name in each.binds}
        for statement in block:
            changed = _changes(statement, block) - modules - BUILTINS
            for name in (statement.binds | changed) - defined:
                writers.setdefault(name, []).append(statement)
        for statement in block:  # `n += 1` does not define n.
            is_definition = isinstance(statement.node, DEFINITIONS)
            defined |= statement.binds if is_definition else statement.binds - statement.uses

    kept = set(roots)
    pending = names.union(*(statement.uses for statement in roots))
    while pending:
        for statement in writers.pop(pending.pop(), []):
            kept.add(statement)
            pending |= statement.uses
    ordered = dict.fromkeys(each for block in reversed(blocks) for each in block if each in kept)
    return list(ordered)


def reach_of(statement: Statement, block: Block) -> Block:
    """Return the statement, and the block's functions that running it can call."""
    functions = {each.node.name: each for each in block if isinstance(each.node, DEFINITIONS)}
    reached = [statement]
    for each in reached:
        reached += [functions.pop(name) for name in each.uses & functions.keys()]
    return reached


def is_import(node: ast.stmt) -> bool:
    return isinstance(node.body[0] if isinstance(node, ast.Try) else node, IMPORTS)


def _changes(statement: Statement, block: Block) -> set[str]:
    """The names whose values it may alter without binding them, as `table[0] = 1` does."""
    node = statement.node
    if isinstance(node, DEFINITIONS):  # As in @parse.register.
        return _owners([each for decorator in node.decorator_list for each in ast.walk(decorator)])
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and statement.binds:
        return set()
    _, *called = reach_of(statement, block)
    stores = [each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store)]
    used = statement.uses.union(*(each.uses for each in called))
    return used.difference(*(each.binds for each in called)) | _owners(stores)


def _owners(nodes: list[ast.AST]) -> set[str]:
    attributes = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    return {owner.id for owner in attributes if isinstance(owner, ast.Name)}
