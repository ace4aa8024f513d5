"""From a reply to the program that gets graded."""

import re
import textwrap

from ingest.extraction.blocks import Block, blocks_of, without_reasoning
from ingest.extraction.function import function_answer
from ingest.extraction.script import script_answer
from ingest.extraction.statements import CODE_START, parse
from ingest.problems.problem import Problem

VERSION = 1
"""Raise this when a change could extract other code from a stored reply."""


def extract_code(reply: str, problem: Problem) -> str | None:
    """Return the reply's program; failing that its broken attempt, or None if it has no code."""
    text = without_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff"))
    # Bare code is not searched for fences, which could stand in one of its strings.
    is_bare = text.lstrip()[:1] not in "`[" and parse(text) is not None
    blocks = [Block(text, is_fenced=True)] if is_bare else list(blocks_of(text))
    blocks = [block for block in blocks if block.text.strip()]
    code = function_answer(blocks, problem) if problem.entry_point else script_answer(blocks)
    return code or _broken_attempt(blocks, problem)


def _broken_attempt(blocks: list[Block], problem: Problem) -> str | None:
    """Return what the model offered as code, so that its syntax errors can be seen and counted."""
    offered = [
        b.text for b in blocks if b.is_fenced or CODE_START.search(b.text) or "print(" in b.text
    ]
    named = [text for text in offered if f"def {problem.entry_point}(" in text]
    best = named[-1] if named else max(offered, key=len, default="")
    return textwrap.dedent(best).strip("\n") + "\n" if re.search(r"[(=]", best) else None
