"""The answer to a standard-input problem: the reply's last whole program, as it was written."""

import ast
import re
import textwrap

from ingest.extraction.blocks import Block
from ingest.extraction.needs import needed_by_script
from ingest.extraction.statements import (
    DEFINITIONS,
    IMPORTS,
    Statement,
    flush_left,
    joined,
    parse,
    salvage,
)

_READS_INPUT = re.compile(r"\b(?:input|stdin|fileinput)\b|\b(?:open|read)\(0")
_WRITES_OUTPUT = re.compile(r"\b(?:print|stdout)\b|\b(?:open|write)\(1")


def script_answer(blocks: list[Block]) -> str | None:
    fenced = [textwrap.dedent(block.text) for block in blocks if block.is_fenced]
    whole = {text: found for text in fenced if (found := parse(text)) and _does_something(found)}
    if not any(map(_WRITES_OUTPUT.search, fenced)):
        for block in blocks:
            statements = salvage(flush_left(block.text)).statements
            if not block.is_fenced and _is_unbroken_script(block.text, statements):
                whole[joined(statements)] = statements
    texts, parsed = list(whole), list(whole.values())
    programs = []
    for place in reversed(range(len(texts))):
        borrowed = needed_by_script(parsed[place], parsed[:place][::-1])
        # A block that borrows variables is more likely a quoted line than the program.
        stands_alone = all(isinstance(each.node, DEFINITIONS + IMPORTS) for each in borrowed)
        code = joined(borrowed) + "\n" * bool(borrowed) + texts[place].strip("\n").rstrip() + "\n"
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
