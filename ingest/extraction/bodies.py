"""Reading text that has no signature as the body of the problem's own function."""

import ast
import re
import textwrap
from collections.abc import Iterator

from ingest.extraction.needs import BUILTINS, Block
from ingest.extraction.salvage import salvage
from ingest.extraction.statements import parse
from ingest.problems.asserts import names_in, own_nodes
from ingest.problems.problem import Problem

_RESULTS = (ast.Return, ast.Yield, ast.YieldFrom)
# Indented lines at the start, or after a line of prose. Those after a definition are its body.
_INDENTED = re.compile(r"(?m)(?:\A|^(?!def |class |@)\S.*\n)\n*+([ \t]++\S.*(?:\n(?:[ \t].*)?$)*+)")
_MOST_TRIED = 5


def as_body(
    text: str, problem: Problem, earlier: list[Block], answer: Block | None
) -> Block | None:
    """Return the statements of the stub continued by the text, if the text is an answer."""
    defines_it = re.search(rf"\bdef\s+{re.escape(problem.entry_point)}\b", text)
    if not problem.stub or defines_it or not re.search(r"\b(?:return|yield)\b", text):
        return None
    for body in _ways_to_indent(text, problem.stub, must_be_indented=answer is not None):
        statements = salvage(problem.stub + body).statements
        nodes = (node for first in statements[:1] for node in ast.walk(first.node))
        function = next((n for n in nodes if getattr(n, "name", "") == problem.entry_point), None)
        if not isinstance(function, ast.FunctionDef):
            continue
        if not any(isinstance(node, _RESULTS) for node in own_nodes(function)):
            continue
        if answer is None:
            return statements
        # After a whole function, lines that repeat it or lean on its variables only explain it.
        defined = BUILTINS.union(
            *(each.binds for block in [*earlier, statements] for each in block)
        )
        unknown = {name for name in statements[0].uses - defined if name not in problem.preamble}
        is_quotation = _lines(body) <= _lines("\n".join(each.source for each in answer))
        uses_an_argument = names_in(function) & {each.arg for each in function.args.args}
        is_whole = _always_returns(function.body) and uses_an_argument
        return statements if is_whole and not unknown and not is_quotation else None
    return None


def _ways_to_indent(text: str, stub: str, *, must_be_indented: bool) -> Iterator[str]:
    last_line = stub.rstrip().rsplit("\n", 1)[-1]
    margin = last_line[: len(last_line) - len(last_line.lstrip())]
    margin += "    " * last_line.endswith(":")
    if not must_be_indented:  # All of it may be flush left, or only its first line stripped.
        ways = (textwrap.indent(textwrap.dedent(text), margin), margin + text.lstrip())
        yield from (body for body in ways if parse(stub + body) is not None)
    for found in list(_INDENTED.finditer(text))[: -_MOST_TRIED - 1 : -1]:
        yield textwrap.indent(textwrap.dedent(found[1]), margin) + text[found.end() :]


def _always_returns(body: list[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    if isinstance(last, ast.Try | ast.While | ast.With):
        return any(isinstance(node, ast.Return) for node in ast.walk(last))
    return isinstance(last, ast.Return | ast.Raise)


def _lines(code: str) -> set[str]:
    return {line.partition("#")[0].strip() for line in code.split("\n")} - {""}
