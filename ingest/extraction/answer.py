"""Choosing a reply's last complete answer, and assembling it into a program."""

import ast
import builtins
import re
import textwrap

from ingest.extraction.blocks import Block, blocks_of, without_reasoning
from ingest.extraction.needs import needed_by_function, needed_by_script
from ingest.extraction.statements import DEFINITIONS, IMPORTS, Statement, parse, salvage
from ingest.problems.asserts import own_nodes
from ingest.problems.problem import Problem

VERSION = 1
"""Raise this when a change could extract other code from a stored reply."""

_READS_INPUT = re.compile(r"\b(?:input|stdin|fileinput)\b|\b(?:open|read)\(0")
_WRITES_OUTPUT = re.compile(r"\b(?:print|stdout)\b|\b(?:open|write)\(1")
_RETURNS = re.compile(r"\b(?:return|yield)\b")
_CODE_START = re.compile(r"^([ \t]*)(?:def|class|import|from) \w", re.MULTILINE)


def extract_code(reply: str, problem: Problem) -> str | None:
    """Return the reply's program; failing that its broken attempt, or None if it has no code."""
    text = without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff"))
    # Bare code is not searched for fences, which could stand in one of its strings.
    is_bare = text.lstrip()[:1] not in "`[" and parse(text) is not None
    blocks = [Block(text, is_fenced=True)] if is_bare else list(blocks_of(text))
    blocks = [block for block in blocks if block.text.strip()]
    code = _function(blocks, problem) if problem.entry_point else _script(blocks)
    return code or _broken_attempt(blocks, problem)


def _script(blocks: list[Block]) -> str | None:
    fenced = [textwrap.dedent(block.text) for block in blocks if block.is_fenced]
    whole = {text: found for text in fenced if (found := parse(text)) and _does_something(found)}
    if not any(map(_WRITES_OUTPUT.search, fenced)):
        for block in blocks:
            found = salvage(_flush_left(block.text))
            if not block.is_fenced and _is_unbroken_script(block.text, found.statements):
                whole[_joined(found.statements)] = found.statements
    texts, parsed = list(whole), list(whole.values())
    programs = []
    for place in reversed(range(len(texts))):
        borrowed = needed_by_script(parsed[place], parsed[:place][::-1])
        # A block that borrows variables is more likely a quoted line than the program.
        stands_alone = all(isinstance(each.node, DEFINITIONS + IMPORTS) for each in borrowed)
        code = _joined(borrowed) + "\n" * bool(borrowed) + texts[place].strip("\n").rstrip() + "\n"
        is_run = not isinstance(parsed[place][-1].node, DEFINITIONS)
        writes, reads = (bool(each.search(code)) for each in (_WRITES_OUTPUT, _READS_INPUT))
        programs.append(((writes, reads, is_run, stands_alone), code))
    return max(programs, key=lambda program: program[0])[1] if programs else None


def _does_something(statements: list[Statement]) -> bool:
    """Tell a program from sample input or output, which often parses too."""
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    return any(isinstance(node, (ast.Call, ast.Assign, *DEFINITIONS, *IMPORTS)) for node in nodes)


def _is_unbroken_script(text: str, statements: list[Statement]) -> bool:
    """Say whether all the lines that were left out are prose. Mending code is not our business."""
    kept = {line.strip() for statement in statements for line in statement.layout.split("\n")}
    dropped = (line for line in text.split("\n") if line.strip() not in kept)
    broken = re.compile(r"(?:for|while|if|def|class) .*[(=]|[a-z_][\w, \[\]]*[-+*/]?= |print\b")
    return _does_something(statements) and not any(map(broken.match, dropped))


def _function(blocks: list[Block], problem: Problem) -> str | None:
    parsed: list[list[Statement]] = []
    answer: list[Statement] | None = None
    for block in blocks:
        found = salvage(_flush_left(block.text))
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
    return _joined(sorted(needed, key=_running_order))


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
    if not problem.stub or not _RETURNS.search(text):
        return None
    for body in _ways_to_indent(text, problem.stub):
        statements = salvage(problem.stub + body).statements
        if not _defined_name(statements[:1], problem.entry_point):
            continue
        if answer is None:
            return statements if _returns(statements[0]) else None
        # After a whole function, lines that repeat it or lean on its variables only explain it.
        known = {line.strip() for each in answer for line in each.source.split("\n")}
        defined = set(dir(builtins)).union(*(each.binds for each in answer + statements))
        unknown = {name for name in statements[0].uses - defined if name not in problem.preamble}
        is_quotation = all(line.strip() in known for line in text.split("\n") if line.strip())
        ends = isinstance(getattr(statements[0].node, "body", [None])[-1], ast.Return)
        return statements if ends and not unknown and not is_quotation else None
    return None


def _ways_to_indent(text: str, stub: str) -> list[str]:
    last_line = stub.rstrip().rsplit("\n", 1)[-1]
    margin = last_line[: len(last_line) - len(last_line.lstrip())]
    margin += "    " * last_line.endswith(":")
    ways = [text, textwrap.indent(textwrap.dedent(text), margin), margin + text.lstrip()]
    if indented := re.search(r"^[ \t]+\S.*(?:\n(?:[ \t].*)?$)*", text, re.MULTILINE):
        ways.append(textwrap.indent(textwrap.dedent(indented[0]), margin))  # Amid prose.
    # A way that takes in all of the text beats one that must leave some out.
    return sorted(ways, key=lambda body: parse(stub + body) is None)


def _returns(function: Statement) -> bool:
    nodes = own_nodes(function.node)
    return any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in nodes)


def _flush_left(text: str) -> str:
    """Undo the indentation of code in a list item or amid prose, or a stray leading space."""
    text = textwrap.dedent(text)
    if re.match(r" \S", text):
        return text[1:]
    margins = [found[1] for found in _CODE_START.finditer(text)]
    if margins and all(margins) and parse(text) is None:
        return re.sub(rf"(?m)^{min(margins, key=len)}", "", text)
    return text


def _broken_attempt(blocks: list[Block], problem: Problem) -> str | None:
    """Return what the model offered as code, so that its syntax errors can be seen and counted."""
    offered = [b.text for b in blocks if b.is_fenced or _CODE_START.search(b.text)]
    named = [text for text in offered if f"def {problem.entry_point}(" in text]
    best = named[-1] if named else max(offered, key=len, default="")
    return textwrap.dedent(best).strip("\n") + "\n" if re.search(r"[(=]", best) else None


def _joined(statements: list[Statement]) -> str:
    return "".join(statement.layout + "\n" for statement in statements).lstrip("\n")
