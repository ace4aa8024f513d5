"""The APPS layout: a question with standard-input or call-based tests, as a row or a folder."""

import re
from json import JSONDecodeError
from typing import Any

from ingest.limits import check_value
from ingest.problems.problem import CallTest, Problem, StdinTest, text_field
from ingest.study.record_files import json_value
from warehouse.errors import BadInputError

FIELDS = ("problem_id", "question", "input_output")
FOLDER_MARKER = "question.txt"
FOLDER_FILES = {
    "question": FOLDER_MARKER,
    "input_output": "input_output.json",
    "solutions": "solutions.json",
    "starter_code": "starter_code.py",
    "metadata": "metadata.json",
    "checker": "checker.py",
}

_INTEGER_KEY = re.compile(r"0|-?[1-9][0-9]*")


def read(problem_id: str, record: dict[str, Any]) -> Problem:
    cases = json_field(record, "input_output", dict)
    inputs, outputs = cases.get("inputs", []), cases.get("outputs", [])
    if not isinstance(inputs, list) or not isinstance(outputs, list) or len(inputs) != len(outputs):
        raise BadInputError(
            "`inputs` and `outputs` in `input_output` are not two lists of the same length.",
            "give one output for each input.",
        )
    if cases and "inputs" not in cases:
        raise BadInputError("`input_output` has no `inputs`.", "give `inputs` and `outputs`.")
    solutions = json_field(record, "solutions", list)
    if not all(isinstance(solution, str) for solution in solutions):
        raise BadInputError("`solutions` holds something other than text.", "list programs only.")

    entry_point = text_field(cases, "fn_name", required=False)
    starter = text_field(record, "starter_code", required=False)
    make_test = _call_test if entry_point else stdin_test
    return Problem(
        problem_id,
        text_field(record, "question"),
        after=f"\n\n```python\n{starter.rstrip()}\n```" if starter.strip() else "",
        entry_point=entry_point,
        may_be_a_method=bool(entry_point),
        stub=starter.rstrip() + "\n" if entry_point and starter.rstrip().endswith(":") else "",
        references=tuple(solutions),
        tests=tuple(map(make_test, inputs, outputs)),
    )


def folder_record(problem_id: str, texts: dict[str, str]) -> dict[str, Any]:
    """Turn the texts of a folder's files, keyed as in FOLDER_FILES, into a row."""
    metadata = json_field(texts, "metadata", dict)
    return {**metadata, "input_output": None, **texts, FIELDS[0]: problem_id}


def json_field(record: dict[str, Any], name: str, kind: type) -> Any:
    """Return a field that may be JSON inside a string, as on Hugging Face, or may be empty."""
    value = record.get(name)
    if isinstance(value, str):
        try:
            value = json_value(value, f"`{name}`") if value.strip() else None
        except JSONDecodeError as error:
            raise BadInputError(
                f"`{name}` is not valid JSON: {error}.", "correct it, or leave it empty."
            ) from error
        check_value(value, f"`{name}`")
    if value is not None and not isinstance(value, kind):
        shape = "a list" if kind is list else "an object"
        raise BadInputError(f"`{name}` is not {shape}.", f"give it as {shape}, in JSON.")
    return value or kind()


def stdin_test(given: object, expected: object) -> StdinTest:
    return StdinTest(_as_text(given), _as_text(expected))


def _as_text(value: object) -> bytes:
    lines = value if isinstance(value, list) else [value]
    return "\n".join(map(str, lines)).encode(errors="replace")


def _call_test(arguments: object, expected: object) -> CallTest:
    if not isinstance(arguments, list):
        raise BadInputError(
            "an input of this call-based problem is not a list of arguments.",
            "wrap each input in a list, or take out `fn_name` if the program reads standard input.",
        )
    return CallTest(_with_integer_keys(arguments), expected)


def _with_integer_keys(value: Any) -> Any:
    """Undo JSON's turning of integer keys into strings, where all of a dict's keys look so."""
    if isinstance(value, list):
        return [_with_integer_keys(item) for item in value]
    if isinstance(value, dict):
        as_key = int if all(map(_INTEGER_KEY.fullmatch, value)) else str
        return {as_key(key): _with_integer_keys(item) for key, item in value.items()}
    return value
