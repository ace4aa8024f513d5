"""The answer to a function problem: the reply's last complete definition, with what it needs."""

import ast
import builtins
import re
import textwrap

from ingest.extraction.blocks import Block
from ingest.extraction.needs import needed_by_function
from ingest.extraction.statements import (
    CODE_START,
    DEFINITIONS,
    IMPORTS,
    Statement,
    flush_left,
    joined,
    parse,
    salvage,
)
from ingest.problems.asserts import own_nodes
from ingest.problems.problem import Problem

_RETURNS = re.compile(r"\b(?:return|yield)\b")
_RESULTS = (ast.Return, ast.Yield, ast.YieldFrom)


def function_answer(blocks: list[Block], problem: Problem) -> str | None:
    parsed: list[list[Statement]] = []
    answer: list[Statement] | None = None
    for block in blocks:
        found = salvage(flush_left(block.text))
        statements = found.statements
        if _defined_name(statements, problem.entry_point):
            # With a helper cut off, it is an answer only for want of a complete one.
            if answer is None or not found.has_broken_definition:
                answer = statements
            else:
                continue
        elif continued := _continuation(block.text, problem, answer):
            answer = statements = continued
        else:
            statements = [each for each in statements if problem.entry_point not in each.binds]
        parsed.append(statements)
    if answer is None:
        return None

    entry = _defined_name(answer, problem.entry_point) or problem.entry_point
    position = parsed.index(answer)
    later = [each for block in parsed[position + 1 :] for each in block]
    # A helper that a later block defines again has been corrected.
    corrections = {each.node.name: each for each in later if isinstance(each.node, DEFINITIONS)}
    corrections.pop(entry, None)
    answer = [corrections.get(getattr(each.node, "name", ""), each) for each in answer]
    others = [[each for each in later if each not in answer], *parsed[:position][::-1]]
    # Variables in later blocks are for demonstrations, unless nothing else defines them.
    others.sort(key=lambda block: any(entry in each.uses - each.binds for each in block))
    needed = needed_by_function(answer, others, entry, problem.test_names)
    return joined(sorted(needed, key=_running_order))


def _running_order(statement: Statement) -> int:
    """Imports go first, since a block may need those of a block that ends up after it."""
    if getattr(statement.node, "module", "") == "__future__":
        return 0
    return 1 if isinstance(statement.node, IMPORTS) else 2


def _defined_name(statements: list[Statement], entry_point: str) -> str | None:
    """Return the name through which the statements provide the entry point, if they do."""
    for statement in reversed(statements):
        node = statement.node
        if isinstance(node, ast.ClassDef) and node.name == "Solution":
            methods = [each for each in node.body if getattr(each, "name", "") == entry_point]
            if any(map(_has_a_body, methods)):
                return node.name
        elif entry_point in statement.binds and _has_a_body(node):
            # Not an import of the answer, a variable of its name, or the wrapping of it.
            is_alias = isinstance(node, ast.Assign) and entry_point not in statement.uses
            if isinstance(node, DEFINITIONS) or (is_alias and _is_callable(node)):
                return entry_point
            if isinstance(node, ast.Try | ast.If) and f"def {entry_point}(" in statement.source:
                return entry_point
    return None


def _is_callable(assignment: ast.stmt) -> bool:
    return isinstance(getattr(assignment, "value", None), ast.Lambda | ast.Name | ast.Call)


def _has_a_body(node: ast.stmt) -> bool:
    """Tell a function from a repeated signature, whose body is a docstring, `pass` or `...`."""
    return not isinstance(node, ast.FunctionDef) or not all(
        isinstance(each, ast.Pass)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in node.body
    )


def _continuation(
    text: str, problem: Problem, answer: list[Statement] | None
) -> list[Statement] | None:
    """Read the text as the body of the problem's function, if it can be one."""
    if not problem.stub or not _RETURNS.search(text) or f"def {problem.entry_point}" in text:
        return None
    for body in _ways_to_indent(text, problem.stub):
        statements = salvage(problem.stub + body).statements
        function = _function_in(statements[:1], problem.entry_point)
        if function is None or not any(isinstance(n, _RESULTS) for n in own_nodes(function)):
            continue
        if answer is None:
            return statements
        # After a whole function, lines that repeat it or lean on its variables only explain it.
        known = {line.strip() for each in answer for line in each.source.split("\n")}
        defined = set(dir(builtins)).union(*(each.binds for each in answer + statements))
        unknown = {name for name in statements[0].uses - defined if name not in problem.preamble}
        is_quotation = all(line.strip() in known for line in text.split("\n") if line.strip())
        ends = isinstance(function.body[-1], ast.Return)
        return statements if ends and not unknown and not is_quotation else None
    return None


def _ways_to_indent(text: str, stub: str) -> list[str]:
    last_line = stub.rstrip().rsplit("\n", 1)[-1]
    margin = last_line[: len(last_line) - len(last_line.lstrip())]
    margin += "    " * last_line.endswith(":")
    ways = [text, textwrap.indent(textwrap.dedent(text), margin), margin + text.lstrip()]
    # A way that takes in all of the text beats one that must leave some out.
    ways.sort(key=lambda body: parse(stub + body) is None)
    indented = re.search(r"^[ \t]+\S.*(?:\n(?:[ \t].*)?$)*", text, re.MULTILINE)
    if indented and not CODE_START.search(text[: indented.start()]):
        ways.append(textwrap.indent(textwrap.dedent(indented[0]), margin))  # Amid prose.
    return ways


def _function_in(statements: list[Statement], name: str) -> ast.FunctionDef | None:
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    return next((n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == name), None)
