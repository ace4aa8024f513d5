"""MBPP, EvalPlus and CodeContests, from the file to the verdict."""

import pytest

from ingest.experiment.coder_prompt import with_instruction
from ingest.grading.previews import preview_rows
from ingest.problems.loading import load_problems
from ingest.problems.problem import StdinTest
from ingest.study.settings import ProblemSource
from tests.support.grading import load
from tests.support.studies import SHARED, needs_shared, write_jsonl
from warehouse.errors import UserError

PROBLEMS = SHARED / "data/problems"


def plus(body, inputs, **more):
    return {
        "task_id": "p",
        "prompt": 'def f(x):\n    """Do it."""\n',
        "entry_point": "f",
        "canonical_solution": f"    {body}\n",
        "base_input": inputs[:1],
        "plus_input": inputs[1:],
        "atol": 0,
    } | more


@pytest.fixture
def standing(bench, tmp_path):
    def of(record):
        (found,) = bench.standings(write_jsonl(tmp_path / "p.jsonl", [record])).values()
        return found

    return of


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"),
    [("mbpp/mbpp.jsonl", 974), ("mbpp/sanitized-mbpp.json", 427), ("evalplus/MbppPlus.jsonl.gz", 378),
     ("evalplus/HumanEvalPlus-Mini.jsonl.gz", 164), ("apps-reshaped/apps_selected.json", 150),
     ("codecontests", 31)],
)  # fmt: skip
def test_real_files_load_and_their_references_pass(bench, name, count):
    assert len(load_problems(ProblemSource(source=PROBLEMS / name, limit=1), 0).all_ids) == count
    for each in bench.standings(PROBLEMS / name, limit=3).values():
        problem = each.problem
        assert each.status == ("ok" if problem.references else "no_reference")
        idle = f"def {problem.entry_point}(*_): return None" if problem.entry_point else "print()"
        assert set(bench.outcomes(each, idle)) != {"pass"}


def test_tests_flattened_to_text_are_refused_with_the_reason(tmp_path):
    record = {
        "id": 1,
        "name": "1",
        "description": "?",
        "test_list": [{"input": "1", "output": [1]}],
    }
    with pytest.raises(UserError, match="cannot be told from"):
        load(write_jsonl(tmp_path / "p.jsonl", [record]))


@pytest.mark.parametrize("statement", ["text", "prompt"])
def test_mbpp_names_its_function_only_in_the_tests(bench, standing, statement):
    box = "class Box:\n  def __init__(self, n): self.n = n\n"
    found = standing(
        {
            "task_id": 7,
            statement: "Halve what is in the box.",
            "code": "import math\r\n" + box + "def check(box):\r\n\treturn box.n / 2",
            "test_setup_code": "big = Box(8)",
            "test_list": ["assert check(Box(2)) == 1", "assert math.isclose(check(big), 4)"],
        }
    )
    assert with_instruction(found.problem, found.problem.statement) == (
        "Solve this task in Python, with a function named `check`.\n\nHalve what is in the box.\n\n"
        "```python\nbig = Box(8)\nassert check(Box(2)) == 1\n```"
    )
    assert found.status == "ok"
    assert bench.outcomes(found, box + "def check(b): return b.n // 2") == ["pass", "pass"]
    assert bench.outcomes(found, box + "def check(b): return 1") == ["pass", "wrong"]


def test_codecontests_has_each_test_once_and_only_python_3_references(tmp_path):
    record = {
        "name": "A. Echo",
        "description": "Echo.",
        "public_tests": {"input": ["1"], "output": ["1"]},
        "private_tests": {"input": ["1", "2"], "output": ["1", "2"]},
        "generated_tests": {"input": ["3"], "output": ["3"]},
        "solutions": {"language": [2, 1, 3], "solution": ["int main(){}", "print 1", "print(1)"]},
    }
    with_files = record | {"name": "B", "input_file": "input.txt"}
    problems = load(write_jsonl(tmp_path / "p.jsonl", [record, with_files]))
    assert problems["A. Echo"].tests == tuple(StdinTest(n, n) for n in (b"1", b"2", b"3"))
    assert problems["A. Echo"].references == ("print(1)",)
    assert problems["B"].tests == ()


def test_apps_rows_may_name_their_id_as_the_raw_files_do(tmp_path):
    record = {"id": 4, "question": "?", "input_output": '{"inputs": ["1"], "outputs": ["2"]}'}
    assert list(load(write_jsonl(tmp_path / "p.jsonl", [record]))) == ["4"]


@pytest.mark.parametrize(
    ("reference", "result", "outcome"),
    [
        ("[1, 2]", "[1.0, 2.0]", "pass"),
        ("[1, 2]", "(1, 2)", "wrong"),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}", "pass"),
        ("{'a': [0.3]}", "{'a': [0.1 + 0.2]}", "pass"),
        ("0.3", "0.3001", "wrong"),
        ("3", "3.0000001", "wrong"),
        ("0.5", "10**400", "wrong"),
        ("float('inf')", "1e308", "wrong"),
        ("None", "type('A', (), {'__eq__': lambda a, b: True})()", "wrong"),
        ("list(range(9999))", "[float(n) for n in range(9999)]", "pass"),
        ("list(range(9999))", "[*range(9998), 9998.5]", "wrong"),
        ("list(range(9999))", "[*range(9998), 0]", "wrong"),
        ("list(range(9999))", "tuple(range(9999))", "wrong"),
        ("[n / 3 for n in range(9999)]", "[n * (1 / 3) for n in range(9999)]", "pass"),
        ("'ab' * 9999", "'ab' * 9998 + 'ba'", "wrong"),
        ("[('a', str(n)) for n in range(9999)]", "[('a', f'{n}') for n in range(9999)]", "pass"),
        (
            "[('a', str(n)) for n in range(9999)]",
            "[('a', f'{n % 9998}') for n in range(9999)]",
            "wrong",
        ),
        ("7**9999", "49 * 7**9997", "pass"),
        ("7**9999", "7**9999 + 1", "wrong"),
        ("[10**50] * 9", "[10**50] * 8 + [10**50 + 1]", "wrong"),
    ],
    ids=lambda text: text[:25],
)
def test_a_result_is_compared_with_the_references(bench, standing, reference, result, outcome):
    found = standing(plus(f"return {reference}", [[0]]))
    assert found.status == "ok"
    assert bench.outcomes(found, f"def f(x): return {result}") == [outcome]


@pytest.mark.parametrize("body", ["return 1 // x", "return __import__('os').urandom(9)"])
def test_a_reference_that_raises_or_varies_fails(standing, body):
    assert standing(plus(body, [[1], [0]])).status == "reference_fails"


def test_another_reference_gives_other_expected_values(standing):
    shown = [
        [(row["input"], row["expected"]) for row in preview_rows([standing(record).problem])]
        for record in (plus("return x", [["a"]]), plus("return x * 2", [["a"]]))
    ]
    assert shown == [[("f('a')", "'a'")], [("f('a')", "'aa'")]]


def test_hundreds_of_tests_go_on_after_hangs_and_crashes(bench, standing):
    found = standing(plus("return x", [[n] for n in range(300)]))
    code = """
import os
def f(x):
    if x == 50: os._exit(0)
    try:
        while x % 25 == 1: pass
    except BaseException:
        pass
    return x if x % 3 else -1
"""
    verdicts = bench.verdicts(found, code, seconds=0.3)
    assert [each.outcome for each in verdicts] == [
        "error" if x == 50 else "timeout" if x % 25 == 1 else "pass" if x % 3 else "wrong"
        for x in range(300)
    ]
    assert sum(bool(each.detail) for each in verdicts) <= 21


def test_mbpp_plus_takes_types_and_what_counts_from_its_asserts(bench, standing):
    def record(solution, example, inputs):
        prompt = f'"""\nDo it.\n{example}\n"""\n'
        return plus("", inputs, prompt=prompt, canonical_solution=solution, assertion=example)

    pairs = "def f(x, z): return [x[0] + (z,), x[1]]"
    example = "assert set(f([(1,), (2,)], 1j)) == {(1, 1j), (2,)}"
    found = standing(record(pairs, example, [[[[1], [2]], "1j"]]) | {"plus_input": {}})
    assert found.problem.description == "Do it."
    assert found.problem.tests[0].arguments == [[(1,), (2,)], 1j]
    assert bench.outcomes(found, pairs + "[::-1]") == ["pass"]
    assert bench.outcomes(found, pairs + "[:1]") == ["wrong"]

    matches = "import re\ndef f(x): return re.match('a', x)"
    found = standing(record(matches, "assert not f('b')", [["b"], ["a"]]))
    assert bench.outcomes(found, "def f(x): return x == 'a'") == ["pass", "pass"]
    assert bench.outcomes(found, "def f(x): return True") == ["wrong", "pass"]


def test_mbpp_with_tests_that_would_not_run_is_refused(tmp_path):
    record = {"task_id": 1, "prompt": "Double it.", "test_list": ["assert f(1) == 2"]}
    record["test"] = "for n in range(100):\n    assert f(n) == 2 * n"
    with pytest.raises(UserError, match="further tests in `test`"):
        load(write_jsonl(tmp_path / "p.jsonl", [record]))
