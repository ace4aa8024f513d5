"""The answer to a function problem: the reply's last complete definition, with what it needs."""

import ast

from ingest.extraction.blocks import Stretch
from ingest.extraction.bodies import as_body
from ingest.extraction.demos import position_of, with_module_set_up, without_demo
from ingest.extraction.needs import Block, is_import, needed, reach_of
from ingest.extraction.salvage import salvage
from ingest.extraction.statements import DEFINITIONS, Statement, has_a_body, joined
from ingest.problems.problem import Problem

_SETTINGS = ("setrecursionlimit(", "getcontext()", "set_int_max_str_digits(")


def function_answer(texts: list[Stretch], problem: Problem) -> str | None:
    blocks: list[Block] = []
    answer: Block | None = None
    place = 0
    for text in texts:
        found = salvage(text.text)
        block = [each for each in found.statements if not _repeats_a_signature(each, problem)]
        if (entry := _entry_in(block, problem)) is not None:
            uses = {entry}.union(*(each.uses for each in reach_of(_last(block, entry), block)))
            if answer is not None and uses & found.broken_names:
                continue  # A part that it needs was cut off, so an earlier answer stands.
            answer, place = block, len(blocks)
        elif body := as_body(text.text, problem, blocks, answer):
            answer = block = body
            place = len(blocks)
        blocks.append(block)
    if answer is None:
        return None
    entry = _entry_in(answer, problem) or problem.entry_point
    return joined(_assembled(blocks, place, entry, problem))


def _assembled(blocks: list[Block], place: int, entry: str, problem: Problem) -> Block:
    names = {entry, *problem.test_names}
    whole = _corrected(blocks[place], blocks[place + 1 :], entry)
    answer = without_demo(whole, entry)
    others = [*blocks[place + 1 :], *blocks[:place][::-1]]
    # Blocks that only use the answer come last, so that `from solution import ...` is not run.
    usage = [b for b in others if position_of(b, entry) is None and any(entry in s.uses for s in b)]
    helpers, usage = (
        [[each for each in without_demo(b, entry) if has_a_body(each.node)] for b in group]
        for group in ([block for block in others if block not in usage], usage)
    )
    set_up = answer[: position_of(answer, entry)]
    roots = [each for each in set_up if _acts_by_itself(each)]
    roots += [each for block in [answer, *helpers] for each in block if _is_a_setting(each)]
    if problem.suite:
        answer = with_module_set_up(answer, whole, names)
        own = {name for each in answer if not is_import(each.node) for name in each.binds}
        roots += [each for each in answer if _may_register(each, own)]
    kept = needed([answer, *helpers, *usage], roots, names)
    return sorted(kept, key=_running_order)


def _corrected(answer: Block, later: list[Block], entry: str) -> Block:
    """A later block that only defines a helper again corrects it. One that uses it is a variant."""
    corrections: dict[str, Statement] = {}
    for block in later:
        definitions = [each for each in block if isinstance(each.node, DEFINITIONS)]
        used = {entry}.union(*(each.uses - each.binds for each in definitions))
        for statement in definitions:
            if has_a_body(statement.node):
                corrections |= dict.fromkeys(statement.binds - used, statement)
    return [corrections.get(getattr(each.node, "name", ""), each) for each in answer]


def _entry_in(block: Block, problem: Problem) -> str | None:
    """Return the name through which the block provides the entry point, if it does."""
    for statement in block if problem.may_be_a_method else []:
        if isinstance(statement.node, ast.ClassDef) and statement.node.name == "Solution":
            methods = [
                n for n in statement.node.body if getattr(n, "name", "") == problem.entry_point
            ]
            if any(map(has_a_body, methods)):
                return "Solution"
    return None if position_of(block, problem.entry_point) is None else problem.entry_point


def _last(block: Block, name: str) -> Statement:
    return block[position_of(block, name) or 0]


def _repeats_a_signature(statement: Statement, problem: Problem) -> bool:
    name = getattr(statement.node, "name", "")
    is_given = name == problem.entry_point or f"def {name}(" in problem.preamble
    return is_given and not has_a_body(statement.node)


def _acts_by_itself(statement: Statement) -> bool:
    """Say whether running it can matter even if nothing uses its name, as a decorator's can."""
    if isinstance(statement.node, DEFINITIONS):
        return bool(statement.node.decorator_list)
    return not is_import(statement.node)


def _may_register(statement: Statement, own: set[str]) -> bool:
    """A module can reach a decorated function or a subclass without ever naming it."""
    if not isinstance(statement.node, DEFINITIONS):
        return False
    heads = [*statement.node.decorator_list, *getattr(statement.node, "bases", [])]
    return any(getattr(node, "id", "") in own for head in heads for node in ast.walk(head))


def _is_a_setting(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__" or node.names[0].name == "*"
    return isinstance(node, ast.Expr | ast.Assign) and any(s in statement.source for s in _SETTINGS)


def _running_order(statement: Statement) -> int:
    """Imports go first, since a block may need those of a block that ends up after it."""
    if getattr(statement.node, "module", "") == "__future__":
        return 0
    return 1 if isinstance(statement.node, ast.Import | ast.ImportFrom) else 2
