"""Reading a record as a problem in the language that it, or else the study, asks for."""

import difflib
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ingest.languages.registry import LANGUAGES, language_named
from ingest.problems import humaneval, humaneval_x
from ingest.problems.layouts import layout_of
from ingest.problems.problem import Problem, StdinTest
from ingest.study.suggestions import suggest
from warehouse.errors import BadInputError, UserError

_OTHER_PROGRAMMING_LANGUAGES = re.compile(
    r"c|c\+\+ ?\d+|c#|csharp|java ?\d*|kotlin|scala|go|golang|rust|swift|dart|typescript|ruby|php"
    r"|perl|lua|r|julia|haskell|ocaml|racket|elixir|bash|shell|sql",
    re.IGNORECASE,
)


def read_problem(problem_id: str, record: dict[str, Any], study_language: str) -> Problem:
    layout = layout_of(record)
    # HumanEval-X has no field for the language, and begins each id with it.
    prefix = problem_id.partition("/")[0] if "declaration" in record else None
    language = _language_in(record.get("language")) or _language_in(prefix) or study_language
    has_python_tests = "def check(" in str(record.get("test"))
    if layout.read is humaneval_x.read or (
        layout.read is humaneval.read and language != "python" and not has_python_tests
    ):
        return humaneval_x.read(problem_id, record | {"language": language})
    record["language"] = language
    problem = layout.read(problem_id, record)
    return problem if language == "python" else _translated(problem, language)


def refuse_if_none_is_portable(problems: Collection[Problem], study_language: str) -> None:
    """Say why nothing could be graded, when the study's language is the reason."""
    ours = [problem for problem in problems if problem.language == study_language]
    if study_language != "python" and not any(problem.tests for problem in ours):
        raise UserError(
            f"no problem has tests that a {LANGUAGES[study_language].title} program can take.",
            where="study.toml, key problems.language",
            fix="use problems that read standard input, or whose tests are in that language; "
            "or take the key out.",
        )


def _language_in(value: object) -> str | None:
    """Return None if it names no programming language: data sets also use the field for `en`."""
    spelling = value.strip() if isinstance(value, str) else ""
    if language := language_named(spelling):
        return language
    is_misspelt = difflib.get_close_matches(spelling.lower(), LANGUAGES, cutoff=0.8)
    if is_misspelt or _OTHER_PROGRAMMING_LANGUAGES.fullmatch(spelling):
        raise BadInputError(
            f"this problem's language is {spelling!r}, in which programs cannot be graded.",
            suggest(spelling, LANGUAGES),
        )
    return None


def _translated(problem: Problem, language: str) -> Problem:
    """Only standard input and output mean the same in every language."""
    braces = LANGUAGES[language].braces
    assert braces is not None
    is_portable = all(isinstance(test, StdinTest) for test in problem.tests)
    return replace(
        problem,
        language=language,
        after="" if problem.after.lstrip().startswith("```python") else problem.after,
        tests=problem.tests if is_portable else (),
        references=tuple(filter(braces.program.search, problem.references)),
    )
