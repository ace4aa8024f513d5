"""Asking for a problem's prose to be rephrased, and putting its code and examples back."""

import inspect
import re
import textwrap
from collections.abc import Sequence

from ingest.extraction.blocks import without_reasoning
from ingest.limits import PROMPT
from ingest.problems.problem import Problem
from ingest.prose import Part, split_prose
from ingest.providers.base import Messages, PromptTooLongError

_SYSTEM = (
    "You rewrite the descriptions of programming tasks. Keep the meaning, and every requirement, "
    "name and number. Never solve the task, and write no code or examples. Copy any marker such as "
    "[BLOCK 1] as it is. Reply with the rewritten description and nothing else."
)
# Small models solve the task instead of rewriting it, unless they have seen this once.
# They also copy from it: after an example about a list, they turn every task into one about a list.
_EXAMPLE_TASK = (
    "A car park is free for the first hour and costs 2 coins for each hour after that, up to 15 "
    "coins in all. Return the price of a stay."
)
_EXAMPLE_ANSWER = (
    "Parking costs nothing for the first hour, and every later hour costs 2 coins. The total is "
    "never more than 15 coins. Return what a stay costs."
)
_LEAD_IN = re.compile(
    r"(?i)\A(?:sure|certainly|here is|here's|rewritten|task description).{0,80}:\s*\n"
)
_FENCED = re.compile(r"(?ms)^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)")
_CODE = re.compile(r"(?m)^[^\S\n]*+(?:def |class |import )|\b(?:print|input)\(")
_CODE_IN_ANY_LANGUAGE = re.compile(
    rf"{_CODE.pattern}|[;{{]\s*$|^(?>.*?\breturn\b).*\}}|\b(?:const|let|function) "
)
_MARKER = re.compile(r"(?<![ \t])[ \t]*+\[BLOCK (\d+)\][ \t]*\n?")


class ProtectedText:
    """A problem's description, with everything that is not prose held back from the rephraser."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        description = problem.description.replace("\n" + problem.margin, "\n")
        parts = split_prose(description, in_docstrings=False)
        prose = [place for place, part in enumerate(parts) if part.is_prose] or [len(parts)]
        self._head = _text_of(parts[: prose[0]])
        self._middle = parts[prose[0] : prose[-1] + 1]
        self._tail = _text_of(parts[prose[-1] + 1 :])
        self._blocks = [part.text for part in self._middle if not part.is_prose]

    @property
    def has_prose(self) -> bool:
        return bool(self._middle)

    def messages(self, instructions: Sequence[str]) -> Messages:
        numbers = iter(range(1, len(self._blocks) + 1))
        pieces = [
            inspect.cleandoc(part.text).strip() if part.is_prose else f"[BLOCK {next(numbers)}]"
            for part in self._middle
        ]
        return [
            {"role": "system", "content": _SYSTEM},
            {"role": "user", "content": _instruction(_EXAMPLE_TASK, [])},
            {"role": "assistant", "content": _EXAMPLE_ANSWER},
            {"role": "user", "content": _instruction("\n".join(pieces), instructions)},
        ]

    def statement_from(self, reply: str) -> str | None:
        """Return the whole statement around the rephrased prose, or None if there is no prose."""
        pieces = _MARKER.split(_within_the_limit(_prose_of(reply, self._problem)))
        if not "".join(pieces[::2]).strip():
            return None
        blocks = {str(number): block for number, block in enumerate(self._blocks, 1)}
        text = ""
        for place, piece in enumerate(pieces):
            text += blocks.pop(piece, "") if place % 2 else self._laid_out(piece)
        text += "".join(blocks.values())  # Those whose markers were lost come after the prose.

        original = _text_of(self._middle)
        opening = original[: len(original) - len(original.lstrip())]
        closing = original[len(original.rstrip()) :]
        if not text.endswith(tuple(self._blocks)):
            text = text.rstrip() + closing
        if not text.startswith(tuple(self._blocks)):
            text = opening + text.lstrip()
        if self._problem.quote and text.endswith((self._problem.quote[0], "\\")):
            text += " "  # Either would run into the docstring's closing marks.
        description = (self._head + text + self._tail).replace("\n", "\n" + self._problem.margin)
        return _within_the_limit(self._problem.before + description + self._problem.after)

    def _laid_out(self, prose: str) -> str:
        if not prose.strip():
            return ""
        if (quote := self._problem.quote) == "*/":
            # The prose stays inside its comment, as deep as the line that closes it.
            _, _, last_line = self._problem.description.rpartition("\n")
            depth = " " if self._problem.margin else last_line * last_line.isspace()
            prose = textwrap.indent(prose.replace(quote, "* /"), depth)
        elif quote:
            # The prose stays inside its docstring, at the docstring's depth.
            prose = prose.replace(quote, "'''" if quote == '"""' else '"""')
            last_line = self._problem.before.rsplit("\n", 1)[-1]
            prose = textwrap.indent(prose, last_line[: len(last_line) - len(last_line.lstrip())])
        return prose if prose.endswith("\n") else prose + "\n"


def standing_instruction(instructions: Sequence[str]) -> str:
    """Return what a rephraser is told, less the example, for a user to take elsewhere."""
    return f"{_SYSTEM}\n\n{_instruction('{description}', instructions)}"


def _within_the_limit(text: str) -> str:
    if len(text) > PROMPT.most:
        raise PromptTooLongError
    return text


def _prose_of(reply: str, problem: Problem) -> str:
    """Leave out the rephraser's chatter and its code, which would hand the coder an answer."""
    text = _LEAD_IN.sub("", without_reasoning(reply).replace("\r\n", "\n").strip())
    code = _CODE if problem.language == "python" else _CODE_IN_ANY_LANGUAGE
    return _FENCED.sub(lambda block: "" if code.search(block[1]) else block[1], text).strip()


def _instruction(task: str, instructions: Sequence[str]) -> str:
    return f"Task description:\n{task}\n\n" + " ".join(["Rewrite this description.", *instructions])


def _text_of(parts: Sequence[Part]) -> str:
    return "".join(part.text for part in parts)
