"""Cutting a reply into the stretches of text that might be code."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MOST_BLOCKS = 100
"""Blocks are compared with each other, so of a reply that repeats itself only the end is read."""
_MOST_NESTED_MARKDOWN = 5

_PYTHON_TAG = re.compile(r"|py|py3|python[\d.]*|pypy3?", re.IGNORECASE)
_MARKDOWN_TAGS = ("markdown", "md")
# A fence may follow a list marker, a quotation mark or the end of a sentence on the same line.
_OPENING = re.compile(r"([^`~]*+)(`{3,}+|~{3,}+)\s*+\{?\.?([\w+#.-]*+)[^`]*+")
_BEFORE_A_FENCE = re.compile(r"[:.]$|^[\s>*+-]*+$")
_SQUARE_TAGS = re.compile(r"(?is)\[PYTHON\](.*?)(?:\[/PYTHON\]|\Z)")
_THINK_TAG = re.compile(r"</?think>")
_OPENS_A_STRING_OR_COMMENT = re.compile(r"""(?<![\w`])(?:[rf]?["'][^"']*|`[^`]*)$|# """)


class Stretch(NamedTuple):
    text: str
    fence: Literal["closed", "unclosed", "none"]


def without_reasoning(reply: str) -> str:
    """Drop what the model thought. Some servers send only the closing tag."""
    answer: list[str] = []
    start, is_thinking = 0, False
    for tag in _THINK_TAG.finditer(reply):
        line = reply[max(start, tag.start() - 80) : tag.start()].rpartition("\n")[2]
        is_quoted = bool(_OPENS_A_STRING_OR_COMMENT.search(line))
        if tag[0] == "<think>" and not is_thinking and not is_quoted:
            answer.append(reply[start : tag.start()])
            is_thinking = True
        elif tag[0] == "</think>" and (is_thinking or not is_quoted):
            answer, start, is_thinking = answer if is_thinking else [], tag.end(), False
    return "".join(answer if is_thinking else [*answer, reply[start:]])


def stretches_of(
    reply: str, tags: re.Pattern[str] = _PYTHON_TAG, depth: int = 0
) -> Iterator[Stretch]:
    """Yield the fenced blocks with one of these tags, and the text between fences, in order."""
    reply = _SQUARE_TAGS.sub(lambda m: m[1] if "```" in m[1] else f"\n```\n{m[1]}\n```\n", reply)
    lines = reply.split("\n")
    last_quotes = max((n for n, line in enumerate(lines) if '"""' in line), default=-1)
    start = position = 0
    while position < len(lines):
        if not (opening := _opening(lines[position])):
            position += 1
            continue
        yield Stretch("\n".join(lines[start:position]), "none")
        content, is_closed, position = _fenced(lines, position + 1, opening[2], last_quotes)
        start = position
        if ">" in opening[1]:
            content = re.sub(r"(?m)^[ \t]*> ?", "", content)
        if opening[3].lower() in _MARKDOWN_TAGS and depth < _MOST_NESTED_MARKDOWN:
            yield from stretches_of(content, tags, depth + 1)
        elif tags.fullmatch(opening[3]):
            yield Stretch(content, "closed" if is_closed else "unclosed")
    yield Stretch("\n".join(lines[start:]), "none")


def _opening(line: str) -> re.Match[str] | None:
    found = _OPENING.fullmatch(line) if "```" in line or "~~~" in line else None
    return found if found and _BEFORE_A_FENCE.search(found[1].rstrip()) else None


def _fenced(lines: list[str], start: int, fence: str, last_quotes: int) -> tuple[str, bool, int]:
    """Return a block's content, whether it was closed, and the number of the line after it."""
    in_docstring = False
    for position in range(start, len(lines)):
        line = lines[position].rstrip()
        in_docstring ^= line.count('"""') % 2 == 1
        if in_docstring and position < last_quotes:
            continue
        code = line.rstrip(fence[0])
        may_follow_code = fence[0] == "`" and "#" not in code
        if line.endswith(fence) and (may_follow_code or not code.strip()):
            return "\n".join([*lines[start:position], code]), True, position + 1
        # A tagged fence opens a new block, even where the last one was left unclosed.
        if line.lstrip().startswith(fence) and (opening := _opening(line)) and opening[3]:
            return "\n".join(lines[start:position]), False, position
    return "\n".join(lines[start:]), False, len(lines)
