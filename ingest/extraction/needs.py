"""Following the names that an answer uses to the statements that give them their values."""

import ast
import builtins
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ingest.extraction.statements import DEFINITIONS, IMPORTS, Statement

Block = list[Statement]

BUILTINS = frozenset(vars(builtins))


def needed(blocks: list[Block], roots: Block, names: set[str]) -> Block:
    """Return the roots and all that they and the names need, in an order that runs.

    A name comes from the first block that defines it, so the answer's own block goes first.
    """
    writers_in = functools.cache(lambda place: _Writers(blocks[place]))
    kept = set(roots)
    seen = names.union(*(statement.uses for statement in roots))
    pending = list(seen)
    for name in pending:
        for writers in map(writers_in, range(len(blocks))):
            for statement in set(writers.of(name)) - kept:
                kept.add(statement)
                pending += statement.uses - seen
                seen |= statement.uses
            if name in writers.defined:
                break
    ordered = dict.fromkeys(each for block in reversed(blocks) for each in block if each in kept)
    return list(ordered)


def reach_of(statement: Statement, block: Block) -> Block:
    """Return the statement, and the block's functions that running it can call."""
    functions = _functions_of(block)
    reached = [statement]
    for each in reached:
        reached += [functions.pop(name) for name in each.uses if name in functions]
    return reached


def reaching(block: Block, is_wanted: Callable[[Statement], object]) -> set[Statement]:
    """Return the statements that are wanted, or that can call a function of the block that is."""
    wanted, users = set(filter(is_wanted, block)), _Users(block)
    return wanted.union(users.take(n for n, each in users.functions.items() if each in wanted))


def is_import(node: ast.stmt) -> bool:
    return isinstance(node.body[0] if isinstance(node, ast.Try) else node, IMPORTS)


class _Users:
    """Follows calls backwards, and each only once: a reply can repeat one thousands of times."""

    def __init__(self, block: Block) -> None:
        self.functions = _functions_of(block)
        self._by_name: defaultdict[str, Block] = defaultdict(list)
        for statement in block:
            for name in statement.uses:
                self._by_name[name].append(statement)

    def take(self, names: Iterable[str]) -> Iterator[Statement]:
        """Yield what uses the names, directly or through functions, less what was taken before."""
        pending = list(names)
        for name in pending:
            for statement in self._by_name.pop(name, []):
                yield statement
                if self.functions.get(own := getattr(statement.node, "name", "")) is statement:
                    pending.append(own)


class _Writers:
    """The statements of a block that bind a name, or may alter its value as `table[0] = 1` does."""

    def __init__(self, block: Block) -> None:
        self.defined: set[str] = set()
        self._users = _Users(block)
        self._fixed = BUILTINS.union(*(each.binds for each in block if is_import(each.node)))
        self._by_name: defaultdict[str, Block] = defaultdict(list)
        for statement in block:
            for name in statement.binds | (_owners(statement) - self._fixed):
                self._by_name[name].append(statement)
            is_definition = isinstance(statement.node, DEFINITIONS)  # `n += 1` does not define n.
            self.defined |= statement.binds if is_definition else statement.binds - statement.uses

    def of(self, name: str) -> Iterator[Statement]:
        yield from self._by_name.get(name, [])
        if name not in self._fixed and name not in self._users.functions:
            yield from filter(_has_effects, self._users.take([name]))


def _functions_of(block: Block) -> dict[str, Statement]:
    return {each.node.name: each for each in block if isinstance(each.node, DEFINITIONS)}


def _has_effects(statement: Statement) -> bool:
    is_assignment = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return not isinstance(statement.node, DEFINITIONS) and not (is_assignment and statement.binds)


def _owners(statement: Statement) -> set[str]:
    """Return `add` for `add.step = 3`, and `parse` for a function under `@parse.register`."""
    nodes: list[ast.AST] = []
    if isinstance(statement.node, DEFINITIONS):
        nodes = [each for head in statement.node.decorator_list for each in ast.walk(head)]
    elif _has_effects(statement):
        nodes = [n for n in statement.nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
    attributes = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    return {owner.id for owner in attributes if isinstance(owner, ast.Name)}
