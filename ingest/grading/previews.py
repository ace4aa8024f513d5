"""Each test's input and expected output in a few lines, to be read beside a failing program."""

import re
from collections.abc import Iterable, Iterator

from ingest.grading.reports import decode
from ingest.grading.verdicts import Preview
from ingest.problems.problem import CallTest, Problem, PytestCase, ReferenceTest, StdinTest, Test
from warehouse.tables import Row

_CHARACTERS = 500  # One of APPS's inputs can be megabytes long.
_RELATIONS = {
    "NotEq": "anything but ",
    "In": "one of ",
    "NotIn": "none of ",
    "Lt": "< ",
    "LtE": "<= ",
    "Gt": "> ",
    "GtE": ">= ",
}


def preview_rows(problems: Iterable[Problem]) -> Iterator[Row]:
    for problem in problems:
        for index, test in enumerate(problem.tests):
            given, expected = _spell_out(test, problem.entry_point)
            yield {
                "problem_id": problem.problem_id,
                "test_index": index,
                "input": _start_of(given),
                "expected": None if expected is None else _start_of(expected),
            }


def _spell_out(test: Test, function: str) -> tuple[str, str | None]:
    if isinstance(test, StdinTest):
        return _decoded(test.stdin), _decoded(test.expected)
    if isinstance(test, PytestCase):
        return test.name, None
    show = Preview().repr
    if isinstance(test, ReferenceTest):
        call = f"{function}({repr(test.arguments)[1:-1]})"
        call = f"{test.compared_as}({call})" if test.compared_as else call
        return call, show(decode(test.expected)) if test.expected else None
    if isinstance(test, CallTest):
        return f"{function}({', '.join(map(show, test.arguments))})", show(test.expected)
    source, expected = test.source, None
    if test.comparison:
        source = re.sub(r"(?s)\A(?:not not )?\((.*)\)\Z", r"\1", source)
        expected = _RELATIONS.get(test.comparison, "") + show(test.expected)
    names = set(re.findall(r"\w+", source)) - {"candidate"}
    needed = [each for each in test.setup if names & set(re.findall(r"\A(?:def )?(\w+)", each))]
    lines = "\n".join([*needed, source])
    return re.sub(r"\bcandidate(?=\()", lambda _: function, lines), expected


def _decoded(content: bytes) -> str:
    return content[: 4 * (_CHARACTERS + 1)].decode(errors="replace")


def _start_of(text: str) -> str:
    return text[:_CHARACTERS] + "…" * (len(text) > _CHARACTERS)
