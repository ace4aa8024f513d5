"""From a reply to the program that gets graded."""

import re
import textwrap
from contextlib import suppress

from ingest.extraction.blocks import MOST_BLOCKS, Stretch, stretches_of, without_reasoning
from ingest.extraction.braces import answer_in_braces
from ingest.extraction.function import function_answer
from ingest.extraction.script import script_answer
from ingest.extraction.statements import parse
from ingest.languages.registry import LANGUAGES
from ingest.limits import REPLY
from ingest.problems.problem import Problem

VERSION = 2
"""Raise this when a change could extract other code from a stored reply."""

_HOLDS_CODE = re.compile(r"(?m)^[ \t]*(?:def|class|import|from) \w|\bprint\(")


def extract_code(reply: str, problem: Problem) -> str | None:
    """Return the reply's program; failing that its broken attempt, or None if it has no code."""
    text = without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff"))
    if len(text) > REPLY.most:
        return None
    if (language := LANGUAGES[problem.language]).braces:
        return answer_in_braces(text, problem, language)
    blocks, code = [], None
    with suppress(RecursionError):  # Absurd nesting costs only this reply.
        # Bare code is not searched for fences, which could stand in one of its strings.
        is_bare = text.lstrip()[:1] not in "`[" and parse(text) is not None
        found = [Stretch(text, "closed")] if is_bare else stretches_of(text)
        blocks = [block for block in found if block.text.strip()][-MOST_BLOCKS:]
        code = function_answer(blocks, problem) if problem.entry_point else script_answer(blocks)
    return code or _broken_attempt(blocks, problem)


def _broken_attempt(blocks: list[Stretch], problem: Problem) -> str | None:
    """Return what the model offered as code, so that its syntax errors can be seen and counted."""
    offered = [b.text for b in blocks if b.fence != "none" or _HOLDS_CODE.search(b.text)]
    named = [text for text in offered if f"def {problem.entry_point}(" in text]
    best = named[-1] if named else max(offered, key=len, default="")
    return textwrap.dedent(best).strip("\n") + "\n" if re.search(r"[(=]", best) else None
