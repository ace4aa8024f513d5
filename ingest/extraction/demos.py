"""Telling a function's own code from the code that only shows it off or tests it."""

import ast
import heapq
from collections.abc import Iterable
from functools import cached_property

from ingest.extraction.needs import BUILTINS, Block, is_import, reaching
from ingest.extraction.statements import DEFINITIONS, Statement

_NEEDS_A_USER = {"input", "exit", "quit", "open"}
_NEEDS_A_USER_AS_ATTRIBUTE = {"stdin", "argv", "exit", "main", "testmod"}


def without_demo(block: Block, entry: str) -> Block:
    """Before the function, all is set-up unless it needs a user. After it, most is a demo."""
    definition, signs = position_of(block, entry), _Signs(block, entry)
    is_usage = definition is None and signs.uses_the_entry()
    kept: Block = []
    kept_names = set(BUILTINS)
    demo_names: set[str] = set()
    for position, statement in enumerate(block):
        if isinstance(statement.node, DEFINITIONS) or is_import(statement.node):
            is_demo = False
        elif is_usage or statement.uses & demo_names or signs.needs_a_user(statement):
            is_demo = True
        else:
            is_after = definition is not None and position > definition
            is_demo = is_after and signs.shows_off(statement, kept_names)
        if is_demo:
            demo_names |= statement.binds - kept_names
        else:
            kept.append(statement)
            kept_names |= statement.binds
    return kept


def with_module_set_up(kept: Block, block: Block, names: set[str]) -> Block:
    """Put back what looked like a demo, but gives a module a name or a value that it needs."""
    definitions = [each for each in block if isinstance(each.node, DEFINITIONS)]
    owners = names.union(*(each.binds | each.uses for each in definitions))
    chosen = {*kept, *(each for each in block if _assigns_into(each) & owners)}
    bound = set(BUILTINS).union(*(each.binds for each in chosen))
    first_place = {name: n for n, each in reversed(list(enumerate(block))) for name in each.binds}
    wanted: list[tuple[int, str]] = []

    def want(used: Iterable[str]) -> None:
        for name in filter(first_place.__contains__, used):
            heapq.heappush(wanted, (first_place[name], name))

    want(names.union(*(each.uses for each in chosen)))
    while wanted:
        place, name = heapq.heappop(wanted)
        if name not in bound:
            chosen.add(block[place])
            bound |= block[place].binds
            want(block[place].uses)
    return [each for each in block if each in chosen]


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


class _Signs:
    """What marks a statement of one block as a demo. Each fact of the block is worked out once."""

    def __init__(self, block: Block, entry: str) -> None:
        self._block, self._entry = block, entry
        self._run = [each for each in block if not isinstance(each.node, DEFINITIONS)]

    def uses_the_entry(self) -> bool:
        return not reaching(self._block, lambda s: self._entry in s.uses).isdisjoint(self._run)

    def needs_a_user(self, statement: Statement) -> bool:
        attributes = (getattr(node, "attr", None) for node in statement.nodes)
        return statement in self._asking or not _NEEDS_A_USER_AS_ATTRIBUTE.isdisjoint(attributes)

    def shows_off(self, statement: Statement, earlier_names: set[str]) -> bool:
        if isinstance(statement.node, ast.Assign):
            if self._entry in statement.binds:
                return False  # It wraps the function, as a cache does.
            if self._entry in statement.uses and statement not in self._calling:
                return bool(statement.binds)  # `add.step = 3` sets it up; `candidate = add` not.
        if statement in self._calling or statement in self._reporting:
            return True
        # A demo's variable may share its name with one that the function uses.
        is_rebound = bool(statement.binds & earlier_names & self._shown)
        return is_rebound or isinstance(statement.node, ast.Raise)

    @cached_property
    def _asking(self) -> set[Statement]:
        return reaching(self._block, lambda each: each.uses & _NEEDS_A_USER or _is_guarded(each))

    @cached_property
    def _calling(self) -> set[Statement]:
        return reaching(self._block, lambda each: _calls(each, self._entry))

    @cached_property
    def _reporting(self) -> set[Statement]:
        return reaching(self._block, lambda each: _calls(each, "print") or _asserts(each))

    @cached_property
    def _shown(self) -> frozenset[str]:
        return BUILTINS.union(*(each.uses for each in self._run if self._entry in each.uses))


def _calls(statement: Statement, name: str) -> bool:
    calls = (node for node in statement.nodes if isinstance(node, ast.Call))
    return any(getattr(call.func, "id", "") == name for call in calls)


def _asserts(statement: Statement) -> bool:
    return any(isinstance(node, ast.Assert) for node in statement.nodes)


def _is_guarded(statement: Statement) -> bool:
    """A main guard compares `__name__`. A logger is only named after it."""
    return "__name__" in statement.uses and any(
        getattr(side, "id", "") == "__name__"
        for node in statement.nodes
        if isinstance(node, ast.Compare)
        for side in [node.left, *node.comparators]
    )
