"""The HumanEval-X layout: a comment and the opening of a function, and a file of asserts."""

import re
from dataclasses import replace
from typing import Any

from ingest.languages.base import Language
from ingest.languages.pieces import Piece, joined, pieces_of, walk
from ingest.languages.registry import LANGUAGES
from ingest.limits import PROMPT
from ingest.problems import humaneval
from ingest.problems.brace_tests import split_tests
from ingest.problems.problem import Problem, text_field
from ingest.problems.sources import check_braces
from warehouse.errors import BadInputError

FIELDS = ("task_id", "prompt", "declaration", "test")

_PYTHON_CHECK = re.compile(r"(?m)^check\((\w+)\)")
_LINE_COMMENTS = re.compile(r"(?P<margin>[ \t]*//+)(?P<text>.*(?:\n(?P=margin).*)*)")
_STARRED_LINES = re.compile(
    r"/\*+(?P<text>.*\n(?P<margin> +\*)(?!/).*(?:\n(?P=margin)(?!/).*)*)\n *\*/"
)
_BLOCK_COMMENT = re.compile(r"/\*+(?P<margin>)(?P<text>(?s:.*?))\*/")
_USING = re.compile(r"(?m)^using (?:namespace std|std::\w+);")
_WORDS_IN_A_DESCRIPTION = 5


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    """The record's `language` is a key of LANGUAGES by now: see `choice_of_language.py`."""
    test = text_field(record, "test", required=False).replace("\r\n", "\n")
    entry_point = text_field(record, "entry_point", required=False)
    if record["language"] == "python":
        called = _PYTHON_CHECK.search(test)
        name = entry_point or (called and called[1])
        test = _PYTHON_CHECK.sub("", test)
        return humaneval.read(problem_id, record | {"entry_point": name, "test": test})

    language = LANGUAGES[record["language"]]
    prompt = text_field(record, "prompt", limit=PROMPT).replace("\r\n", "\n")
    check_braces(prompt, "the field `prompt`", language)
    problem = Problem(problem_id, prompt, language=record["language"], entry_point=entry_point)
    *given, function = pieces_of(prompt + "\n}", language)
    if function.is_whole and len(function.binds) == 1:
        problem = _with_stub(problem, given, function)
    if not re.fullmatch(r"[^\W\d][\w$]*", problem.entry_point):
        raise BadInputError(
            f"the `prompt` does not end with the opening of a {language.title} function, and "
            "`entry_point` names none.",
            "end the prompt at the function's `{`, or give the function's name as `entry_point`.",
        )
    solution = text_field(record, "canonical_solution", required=False)
    check_braces(solution, "the field `canonical_solution`", language)
    references = (_whole(solution, problem, language),) if solution.strip() else ()
    # Tests may lean on such a line of the reference's, which a program has no reason to repeat.
    usings = [line for line in _USING.findall(solution) if line not in problem.preamble]
    test = "\n".join([*usings, test])
    return replace(problem, references=references, tests=split_tests(test, problem, language))


def _with_stub(problem: Problem, given: list[Piece], function: Piece) -> Problem:
    (name,) = function.binds
    if problem.entry_point not in ("", name):
        raise BadInputError(
            f"the `prompt` opens the function `{name}`, but `entry_point` is "
            f"`{problem.entry_point}`.",
            "make them agree, or leave `entry_point` out.",
        )
    prompt = problem.description
    stub = function.text.removesuffix("}").rstrip() + "\n"
    problem = replace(problem, entry_point=name, preamble=joined(given), stub=stub)

    own = [c for c in _comments(prompt, [function]) if len(c[0].split()) > _WORDS_IN_A_DESCRIPTION]
    comments = own or _comments(prompt, [*given, function])
    if not comments:
        return replace(problem, before=prompt, description="")
    comment = max(comments, key=lambda each: len(each[0]))
    return replace(
        problem,
        before=prompt[: comment.start("text")],
        description=comment["text"],
        after=prompt[comment.end("text") :],
        quote="*/",
        margin=comment["margin"],
    )


def _comments(prompt: str, pieces: list[Piece]) -> list[re.Match[str]]:
    """Find each comment. Neighbouring lines of `//` are one."""
    nodes = (each for piece in pieces for node in piece.nodes for each in walk(node))
    encoded = prompt.encode()
    found: list[re.Match[str]] = []
    start = start_byte = 0
    for node in (each for each in nodes if each.type == "comment"):
        start += len(encoded[start_byte : node.start_byte].decode())
        start_byte = node.start_byte
        if found and start < found[-1].end():
            continue
        end, indented = start + len(encoded[start_byte : node.end_byte].decode()), start
        while indented and prompt[indented - 1] in " \t":
            indented -= 1
        comment = (
            _STARRED_LINES.match(prompt, start, end)
            or _BLOCK_COMMENT.match(prompt, start, end)
            or _LINE_COMMENTS.match(prompt, indented)
        )
        found += [comment] if comment else []
    return found


def _whole(solution: str, problem: Problem, language: Language) -> str:
    pieces = pieces_of(solution, language)
    defines_it = any(problem.entry_point in piece.defines for piece in pieces)
    return solution if defines_it and all(p.is_whole for p in pieces) else problem.stub + solution
