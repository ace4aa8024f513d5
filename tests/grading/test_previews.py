"""What the Examples page shows of a test."""

import ast

import pytest

from ingest.grading.previews import preview_rows
from ingest.problems.asserts import split_check
from ingest.problems.problem import CallTest, Problem, StdinTest


def shown(*tests):
    rows = list(preview_rows([Problem("p", "", entry_point="add", tests=tests)]))
    assert [row["test_index"] for row in rows] == list(range(len(tests)))
    return [(row["input"], row["expected"]) for row in rows]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert candidate(1, 'a') == [2]", ("add(1, 'a')", "[2]")),
        ("assert 3 == candidate(1)", ("add(1)", "3")),
        ("assert abs(candidate(1) - 2) < 0.5", ("abs(add(1) - 2)", "< 0.5")),
        ("assert not candidate(1)", ("add(1)", "False")),
        ("assert candidate(1) != 1", ("add(1)", "anything but 1")),
        ("x = [1]; y = 2; assert candidate(x) == 1", ("x = [1]\nadd(x)", "1")),
        ("for x in (1, 2): assert candidate(x)", ("for x in (1, 2):\n    assert add(x)", None)),
    ],
)
def test_an_assert_reads_as_a_call_and_its_answer(body, expected):
    module = ast.parse(f"METADATA = {{}}\ndef check(candidate):\n    {body}")
    assert shown(*split_check(module, module.body[1], "add")) == [expected]


def test_calls_and_standard_input_are_shown_and_cut_short():
    assert shown(CallTest([1, "a"], {"b": 2})) == [("add(1, 'a')", "{'b': 2}")]
    assert shown(StdinTest(b"1 2\n", b"3\xff")) == [("1 2\n", "3\ufffd")]
    assert shown(StdinTest("😀".encode() * 10**6, b"")) == [("😀" * 500 + "…", "")]
    assert shown(CallTest([], 10**5000)) == [("add()", "<an integer of 16610 bits>")]
