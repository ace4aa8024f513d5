"""The answer to a standard-input problem: the reply's last whole program, as it was written."""

import ast
import textwrap
from collections.abc import Iterator

from ingest.extraction.blocks import MOST_BLOCKS, Stretch
from ingest.extraction.needs import BUILTINS, Block, is_import, needed
from ingest.extraction.salvage import salvage
from ingest.extraction.statements import DEFINITIONS, Statement, joined, parse


def script_answer(texts: list[Stretch]) -> str | None:
    found = [(t.fence, *each) for t in texts for each in _candidates(t) if _does_something(each[1])]
    candidates = [
        (code, block)
        for place, (fence, code, block) in enumerate(found, -len(found))
        if fence == "closed" or place >= -MOST_BLOCKS  # Prose can hold any number of stray lines.
    ]
    # A draft's `sum = ...` or `input = ...` is not what a later block means by that name.
    lenders = [[each for each in block if not each.binds & BUILTINS] for _, block in candidates]
    best: tuple[tuple[bool, ...], str] | None = None
    for place, (text, block) in reversed(list(enumerate(candidates))):
        program = needed([block, *lenders[:place][::-1]], block, set())
        borrowed = program[: -len(block)]
        nodes = [node for statement in program for node in statement.nodes]
        # A block that borrows variables is more likely a quoted line than the program.
        stands_alone = all(map(_only_defines, borrowed))
        is_run = not all(map(_only_defines, block))
        merits = (any(map(_writes, nodes)), _reads(nodes), is_run, stands_alone)
        if best is None or merits > best[0]:
            best = (
                merits,
                joined(borrowed) + "\n" * bool(borrowed) + text.strip("\n").rstrip() + "\n",
            )
        if all(merits):
            break
    return best[1] if best else None


def _candidates(text: Stretch) -> Iterator[tuple[str, Block]]:
    """Yield code that needs no mending. Only outside a closed fence may prose be left out."""
    code = textwrap.dedent(text.text)
    if (whole := parse(code)) is not None:
        yield code, whole
    elif text.fence != "closed" and not (found := salvage(code)).broken:
        yield from ((joined(run), run) for run in found.runs)


def _does_something(block: Block) -> bool:
    """Tell a program from sample input or output, which often parses too."""
    nodes = (node for statement in block for node in statement.nodes)
    return any(map(_only_defines, block)) or any(
        isinstance(n, ast.Call | ast.Assign) for n in nodes
    )


def _only_defines(statement: Statement) -> bool:
    return isinstance(statement.node, DEFINITIONS) or is_import(statement.node)


def _reads(nodes: list[ast.AST]) -> bool:
    """A block that replaces standard input with a text of its own is a demonstration."""
    for node in nodes:
        if isinstance(node, ast.Assign) and _name(node.targets[0]) == "stdin":
            sources = list(ast.walk(node.value))
            if not any(_name(each) == "stdin" or _opens(each, 0) for each in sources):
                return False
    return any(_name(node) in ("input", "stdin", "fileinput") or _opens(node, 0) for node in nodes)


def _writes(node: ast.AST) -> bool:
    return _name(node) in ("print", "stdout") or _opens(node, 1)


def _opens(node: ast.AST, descriptor: int) -> bool:
    if not isinstance(node, ast.Call) or not node.args:
        return False
    targets = (descriptor, ("/dev/stdin", "/dev/stdout")[descriptor])
    is_low_level = _name(node.func) in ("open", "fdopen", "read", "write", "FileIO", "mmap")
    return is_low_level and getattr(node.args[0], "value", None) in targets


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))
