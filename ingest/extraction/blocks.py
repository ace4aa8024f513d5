"""Cutting a reply into the stretches of text that might be Python."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PYTHON_TAG = re.compile(r"|py|py3|python[\d.]*|pypy3?", re.IGNORECASE)
# A fence may follow a list marker or the end of a sentence on the same line.
_OPENING = re.compile(r"(?:[^`~]*[:.]\s*|[\s*+-]*)(`{3,}|~{3,})\s*\{?\.?([\w+#.-]*)[^`]*")
_SQUARE_TAGS = re.compile(r"\[PYTHON\]|(\[/PYTHON\])", re.IGNORECASE)
# A tag inside quotation marks is part of a string in the code.
_THINK_TAG = re.compile(r"""(?<!\w)[rf]?(["'`])[^\n"'`]+\1|(</?think>)""")


class Block(NamedTuple):
    text: str
    is_fenced: bool


def without_reasoning(reply: str) -> str:
    """Drop what the model thought. Some servers send only the closing tag."""
    answer, start, is_thinking = "", 0, False
    for tag in _THINK_TAG.finditer(reply) if "think>" in reply else ():
        if tag[2] == "</think>":
            answer, start, is_thinking = answer if is_thinking else "", tag.end(), False
        elif tag[2] and not is_thinking:
            answer, is_thinking = answer + reply[start : tag.start()], True
    return answer if is_thinking else answer + reply[start:]


def blocks_of(reply: str) -> Iterator[Block]:
    """Yield the Python or untagged fenced blocks, and the text between fences, in order."""
    if "```" not in reply:
        reply = _SQUARE_TAGS.sub(lambda tag: "\n```\n" if tag[1] else "\n```python\n", reply)
    fence, is_python = "", True
    lines: list[str] = []
    for line in reply.split("\n"):
        opening = _OPENING.fullmatch(line) if "```" in line or "~~~" in line else None
        if not fence and opening:
            yield Block("\n".join(lines), is_fenced=False)
            fence, is_python, lines = opening[1], bool(_PYTHON_TAG.fullmatch(opening[2])), []
        elif fence and (last_line := _before_closing(line, fence)) is not None:
            if is_python:
                yield Block("\n".join([*lines, last_line]), is_fenced=True)
            fence, is_python, lines = "", True, []
        elif fence and opening and opening[2] and line.lstrip().startswith(fence):
            # A tagged fence opens a new block, even where the last one was left unclosed.
            if is_python:
                yield Block("\n".join(lines), is_fenced=True)
            fence, is_python, lines = opening[1], bool(_PYTHON_TAG.fullmatch(opening[2])), []
        else:
            lines.append(line)
    if is_python:
        yield Block("\n".join(lines), is_fenced=bool(fence))


def _before_closing(line: str, fence: str) -> str | None:
    """If the line closes the fence, return the code that stands before the closing marks."""
    if not line.rstrip().endswith(fence):
        return None
    code = line.rstrip().rstrip(fence[0])
    return code if not code.strip() or (fence[0] == "`" and "#" not in code) else None
