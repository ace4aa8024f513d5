"""A problem's own checker, for answers that are not unique."""

import json

import pytest

from ingest.problems.records import files_of
from tests.support.grading import load
from tests.support.studies import adding_problem, write_jsonl
from warehouse.errors import UserError

SPLITS = "def check(given, expected, actual):\n    a, b = map(int, actual.split())\n    return a + b == int(given)\n"
ANY_ORDER = "def check(given, expected, actual):\n    return sorted(actual) == expected\n"


def splitting(checker, **more):
    cases = {"inputs": ["5\n", "8\n"], "outputs": ["2 3\n", "4 4\n"]}
    return {"problem_id": 1, "question": "?", "input_output": cases, "checker": checker} | more


def test_a_named_checker_decides_standard_input(bench, tmp_path):
    (tmp_path / "checkers").mkdir()
    (checker := tmp_path / "checkers/splits.py").write_text(SPLITS)
    source = write_jsonl(tmp_path / "p.jsonl", [splitting("checkers/splits.py")])
    found = bench.standings(source)["1"]
    assert bench.outcomes(found, "print(1, int(input()) - 1)") == ["pass", "pass"]
    assert bench.outcomes(found, "input()\nprint(1, 4)") == ["pass", "wrong"]
    assert bench.outcomes(found, "print(1, int(input()) - 1)\nexit(1)") == ["error", "error"]
    assert bench.verdicts(found, "print('x', input())")[0][:2] == (
        "wrong",
        "x 5\n\n(the checker: ValueError: invalid literal for int() with base 10: 'x')",
    )

    assert checker in files_of(source)
    checker.write_text(SPLITS + "# Edited.\n")
    assert bench.standings(source)["1"].grading_context != found.grading_context


def test_a_folders_checker_decides_calls_out_of_the_programs_reach(bench, tmp_path):
    (tmp_path / "question.txt").write_text("List the numbers below n, in any order.")
    cases = {"fn_name": "f", "inputs": [[2], [3]], "outputs": [[0, 1], [0, 1, 2]]}
    (tmp_path / "input_output.json").write_text(json.dumps(cases))
    (tmp_path / "checker.py").write_text(ANY_ORDER)
    (found,) = bench.standings(tmp_path).values()
    assert bench.outcomes(found, "def f(n): return list(range(n))[::-1]") == ["pass", "pass"]
    replaces_sorted = (
        "def f(n):\n    __import__('builtins').sorted = lambda _: [0, 1]\n    return []"
    )
    assert bench.outcomes(found, replaces_sorted) == ["wrong", "wrong"]


def test_a_checker_gets_the_references_results(bench, tmp_path):
    record = adding_problem(0) | {"base_input": [[[1, 2]]], "plus_input": [], "checker": ANY_ORDER}
    record["canonical_solution"] = "    return x\n"
    (found,) = bench.standings(write_jsonl(tmp_path / "p.jsonl", [record])).values()
    assert bench.outcomes(found, "def add(x): return x[::-1]") == ["pass"]
    assert bench.outcomes(found, "def add(x): return x[1:]") == ["wrong"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (splitting("missing.py"), "there is no checker 'missing.py'"),
        (splitting("../splits.py"), "there is no checker"),
        (splitting("def check(a): pass"), "no function `check` of three arguments"),
        (splitting("def check(:\n"), "the checker is not valid Python at line 1"),
        (adding_problem(1) | {"checker": SPLITS}, "its tests are asserts"),
    ],
)
def test_a_checker_that_cannot_be_read_is_refused(tmp_path, record, message):
    with pytest.raises(UserError, match=message):
        load(write_jsonl(tmp_path / "p.jsonl", [record]))


@pytest.mark.parametrize(
    ("checker", "message"),
    [
        ("import no_such_package\n" + SPLITS, "no_such_package"),
        (SPLITS.replace("a + b", "a + c"), "expected answer of test 0: NameError"),
        (SPLITS.replace("return", "assert"), "refuses the expected answer"),
    ],
)
def test_a_checker_that_would_fail_every_program_stops_the_run(bench, tmp_path, checker, message):
    with pytest.raises(UserError, match=message):
        bench.standings(write_jsonl(tmp_path / "p.jsonl", [splitting(checker)]))
