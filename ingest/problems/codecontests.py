"""The CodeContests layout: a contest problem with up to three sets of standard-input tests."""

from typing import Any

from ingest.problems.apps import json_field, stdin_test
from ingest.problems.problem import Problem, text_field
from warehouse.errors import BadInputError

FIELDS = ("name", "description", "public_tests")

_TEST_FIELDS = ("public_tests", "private_tests", "generated_tests")
_LANGUAGE_CODES = {"python": (3, "PYTHON3"), "cpp": (2, "CPP")}


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    pairs = [pair for name in _TEST_FIELDS for pair in _pairs(record, name, "input", "output")]
    solutions = _pairs(record, "solutions", "language", "solution")
    codes = _LANGUAGE_CODES.get(record["language"], ())
    uses_files = record.get("input_file") or record.get("output_file")
    return Problem(
        problem_id,
        text_field(record, "description"),
        references=tuple(str(code) for language, code in solutions if language in codes),
        # A test that two sets hold would count twice.
        tests=() if uses_files else tuple(dict.fromkeys(stdin_test(*pair) for pair in pairs)),
    )


def _pairs(record: dict[str, Any], name: str, left: str, right: str) -> list[tuple[Any, Any]]:
    columns = json_field(record, name, dict) or {left: [], right: []}
    lefts, rights = columns.get(left), columns.get(right)
    if not isinstance(lefts, list) or not isinstance(rights, list) or len(lefts) != len(rights):
        raise BadInputError(
            f"`{left}` and `{right}` in `{name}` are not two lists of the same length.",
            f"give one `{right}` for each `{left}`.",
        )
    return list(zip(lefts, rights, strict=True))
