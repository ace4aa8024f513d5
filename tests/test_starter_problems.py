"""The bundled problems, read and graded by the same code as any study's."""

import ast
import doctest
import re
from dataclasses import replace

import pytest

from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.loading import load_problems
from ingest.problems.problem import StdinTest
from ingest.problems.records import read_records
from ingest.prose import split_prose
from ingest.study.settings import Grading, ProblemSource
from tests.support.studies import ROOT, SANDBOX

SOURCE = ROOT / "promptcause" / "starter" / "problems.jsonl"


@pytest.fixture(scope="module")
def problems():
    return list(load_problems(ProblemSource(source=SOURCE), 0).chosen.values())


@pytest.fixture(scope="module")
def pool():
    with Pool(Grading(sandbox=SANDBOX), size=2) as pool:
        yield pool


def failures_of_references(pool, problems):
    tasks = (Task(problem, problem.references[0], TimeLimits(30, 30)) for problem in problems)
    return {
        task.problem.problem_id: verdicts
        for task, verdicts in pool.grade(tasks)
        if {verdict.outcome for verdict in verdicts} != {"pass"}
    }


def prose_and_example(problem):
    prose, example = problem.description.split("\n\n")
    return prose, example


def example_as_test(problem):
    _, example = prose_and_example(problem)
    if not problem.entry_point:
        given, expected = re.fullmatch(r"(?s)Example\nInput\n(.+\n)Output\n(.+)", example).groups()
        return StdinTest(given.encode(), expected.encode())
    (shown,) = doctest.DocTestParser().get_examples(example)
    return problem.tests[0]._replace(source=shown.source, expected=ast.literal_eval(shown.want))


def test_every_record_has_its_own_id(problems):
    ids = [record.get("task_id") or record["problem_id"] for _, record in read_records(SOURCE)]
    assert len(ids) == len(set(ids)) == len(problems) == 90


def test_every_problem_has_a_difficulty_and_at_least_five_tests(problems):
    assert {problem.difficulty for problem in problems} == {"easy", "medium", "hard"}
    assert [problem.problem_id for problem in problems if len(problem.tests) < 5] == []


def test_every_reference_passes(pool, problems):
    assert failures_of_references(pool, problems) == {}


def test_every_example_is_right(pool, problems):
    examples = [replace(problem, tests=(example_as_test(problem),)) for problem in problems]
    assert failures_of_references(pool, examples) == {}


def test_no_constant_answer_passes_more_than_half_of_the_tests(problems):
    for problem in problems:
        answers = [test.expected for test in problem.tests]
        assert 2 * max(map(answers.count, answers)) <= len(answers), problem.problem_id


def test_the_description_is_prose_and_the_example_is_not(problems):
    for problem in problems:
        prose, example = prose_and_example(problem)
        parts = split_prose(problem.description, in_docstrings=False)
        assert parts == [(prose + "\n\n", True), (example, False)], problem.problem_id
