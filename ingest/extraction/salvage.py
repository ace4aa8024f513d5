"""Finding the Python in text that also holds prose, sample output or a broken end."""

import ast
import re
import textwrap
from dataclasses import dataclass, field

from ingest.extraction.statements import NOT_PYTHON, Statement, parse, statements_of
from ingest.limits import PROGRAM

_CONTINUES = re.compile(r"[\s)\]}#]|$|(?:else|finally)\s*:|(?:elif|except)\b.*[:(\\]")
_BULLET = re.compile(r" {1,3}(?:[-*•]|\d+\.) ")
_DEFINES = re.compile(r"(?m)^(?:async\s+)?(?:def|class)\s+(\w+)")
_LOOKS_LIKE_CODE = re.compile(
    r"(?:for|while|if|def|class|with|try|print)\b.*?[(=\[]"
    r"|[A-Za-z_][\w.]*+(?:[\[(]|(?:, ?\w++)*+ ?[-+*/]?=)"
)
_LEFT_OPEN = ("unterminated triple-quoted", "was never closed")
# Each further piece costs a parse of those before it, so a reply of open brackets must not get far.
_MAX_PIECES_IN_A_STATEMENT = 100
_MAX_LEFT_OPEN = 10


@dataclass
class Salvage:
    runs: list[list[Statement]] = field(default_factory=list)
    """The statements, in groups that nothing else stands between."""
    broken: list[str] = field(default_factory=list)
    """The pieces that look like code but do not parse."""

    @property
    def statements(self) -> list[Statement]:
        return [statement for run in self.runs for statement in run]

    @property
    def broken_names(self) -> set[str]:
        return {name for piece in self.broken for name in _DEFINES.findall(piece)}


def salvage(text: str) -> Salvage:
    text = textwrap.dedent(text)
    text = text[1:] if re.match(r" \S", text) else text  # Completions often start with a space.
    if (whole := parse(text)) is not None:
        return Salvage([whole])
    found = Salvage([[]])
    pieces = _pieces(text)
    position = left_open = 0
    while position < len(pieces):
        reach = _MAX_PIECES_IN_A_STATEMENT if left_open < _MAX_LEFT_OPEN else 1
        statements, tried = _parse_from(pieces[position : position + reach])
        piece = pieces[position]
        position += tried if statements else 1
        left_open += tried > 1 and not statements
        if statements and not _reads_as_prose(statements[0].node):
            found.runs[-1] += statements
        elif _LOOKS_LIKE_CODE.match(piece) or _DEFINES.search(piece):
            found.broken.append(piece)
        elif not statements and (indented := parse(textwrap.dedent(piece.partition("\n")[2]))):
            found.runs += [[each for each in indented if not _reads_as_prose(each.node)], []]
        elif piece.strip():
            found.runs.append([])
    return Salvage([run for run in found.runs if run], found.broken)


def _pieces(text: str) -> list[str]:
    """Split before each line that could begin a top-level statement, or a list in prose."""
    pieces: list[list[str]] = []
    for line in text.split("\n"):
        goes_on = _CONTINUES.match(line) and not _BULLET.match(line)
        if not pieces or not (goes_on or pieces[-1][-1].startswith("@")):
            pieces.append([])
        pieces[-1].append(line)
    return ["\n".join(lines) for lines in pieces]


def _parse_from(pieces: list[str]) -> tuple[list[Statement], int]:
    """Parse the first piece, with those after it while a string or bracket is open. Count them."""
    count = 0
    for count in range(1, len(pieces) + 1):
        text = "\n".join(pieces[:count])
        try:
            return statements_of(text), count
        except NOT_PYTHON as error:
            if len(text) > PROGRAM.most or not any(fault in str(error) for fault in _LEFT_OPEN):
                break
    return [], count


def _reads_as_prose(node: ast.stmt) -> bool:
    """Say whether it only happens to parse, like `Output: 5` or a lone word."""
    if isinstance(node, ast.AnnAssign):
        name = getattr(node.target, "id", "")
        return node.value is None or (name.istitle() and not name.isupper())
    if not isinstance(node, ast.Expr) or isinstance(getattr(node.value, "value", None), str):
        return False
    return not any(isinstance(each, ast.Call) for each in ast.walk(node))
