"""Reading problems in JavaScript and C++, and keeping their code from the rephraser."""

import json

import pytest

from ingest.experiment.coder_prompt import with_instruction
from ingest.experiment.rephrasing import ProtectedText
from ingest.problems.loading import load_problems
from ingest.prose import split_prose
from ingest.study.settings import ProblemSource
from tests.support.problems import CPP, CPP_RECORD, JS, JS_RECORD, problem_of
from tests.support.studies import SHARED, adding_problem, needs_shared, write_jsonl
from warehouse.errors import BadInputError, UserError

SOLUTIONS = ["print(input())", "console.log(1)", "int main() {}"]
STDIN = {
    "problem_id": 1,
    "question": "Print the number.",
    "input_output": json.dumps({"inputs": ["1"], "outputs": ["1"]}),
    "solutions": SOLUTIONS,
}
PROMPTS = {
    "block": JS_RECORD["prompt"],
    "starred": "/**\n * Return three times the number\n * that is given.\n * >>> triple(2)\n * 6\n */\nfunction triple(n) {\n",
    "lines": "function triple(n) {\n  // Return three times the number\n  // that is given.\n  // >>> triple(2)\n  // 6\n",
}


@needs_shared
@pytest.mark.parametrize(("name", "n_tests"), [("js", 1141), ("cpp", 1140)])
def test_humaneval_x_loads(name, n_tests):
    path = SHARED / f"data/problems/humaneval-x/humaneval_{name}.jsonl.gz"
    problems = load_problems(ProblemSource(source=path), seed=0).chosen.values()
    assert len(problems) == 164
    assert sum(len(each.tests) for each in problems) == n_tests
    assert all(each.references and ProtectedText(each).has_prose for each in problems)


@pytest.mark.parametrize(("problem", "record"), [(JS, JS_RECORD), (CPP, CPP_RECORD)])
def test_each_assert_or_loop_is_a_test(problem, record):
    assert (problem.entry_point, problem.statement) == ("triple", record["prompt"])
    assert [test.source.count("triple(") for test in problem.tests] == [1, 1, 1]
    assert problem.tests[2].source.startswith("for")


def test_python_in_this_layout_is_read_as_humaneval():
    record = adding_problem(1) | {"task_id": "Python/1"}
    theirs = record | {"declaration": "", "test": record["test"] + "\ncheck(add)\n"}
    del theirs["entry_point"]
    assert problem_of(theirs) == problem_of(record)


def test_a_prompt_may_be_plain_prose():
    prompt, solution = "Triple a number (any).", "const triple = (n) => 3 * n"
    record = {"task_id": "t", "prompt": prompt, "entry_point": "triple", "test": JS_RECORD["test"]}
    problem = problem_of(record, language="javascript", canonical_solution=solution)
    assert (problem.description, problem.references, len(problem.tests)) == (prompt, (solution,), 3)
    assert "in JavaScript, with a function named `triple`" in with_instruction(problem, prompt)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"task_id": "Java/0"}, "language is 'Java'"),
        ({"test": "void a() { assert(triple(1)); } void b() { assert(triple(2)); }"}, "calls neither"),
        ({"prompt": "Triple it."}, "does not end with the opening of a C\\+\\+ function"),
        ({"entry_point": "treble"}, "opens the function `triple`"),
        ({"test": "int main() {"}, "braces do not match"),
        ({"test": "int main() { assert(triple(1)); if (triple(0)) return 1; }"}, "returns early"),
    ],
)  # fmt: skip
def test_a_record_that_cannot_be_graded_is_refused(changes, expected):
    with pytest.raises(BadInputError, match=expected):
        problem_of(CPP_RECORD, **changes)


def test_the_record_or_else_the_study_names_the_language(tmp_path):
    rows = [STDIN, STDIN | {"problem_id": 2, "language": "Node.js"}, adding_problem(3)]
    source = write_jsonl(tmp_path / "p.jsonl", rows)
    first, second, third = load_problems(ProblemSource(source=source, language="C++"), 0).chosen.values()  # fmt: skip
    assert (first.language, first.references) == ("cpp", ("int main() {}",))
    assert (second.language, second.references) == ("javascript", ("console.log(1)",))
    assert not third.tests
    assert with_instruction(first, "").startswith("Write a C++ program that reads standard input")


def test_python_tests_alone_are_refused_in_another_language(tmp_path):
    source = write_jsonl(tmp_path / "p.jsonl", [adding_problem(3)])
    with pytest.raises(UserError, match="no problem has tests that a JavaScript program can take"):
        load_problems(ProblemSource(source=source, language="js"), 0)


@pytest.mark.parametrize("prompt", PROMPTS.values(), ids=PROMPTS)
def test_only_the_comments_prose_is_rephrased(prompt):
    text = ProtectedText(problem_of(JS_RECORD, prompt=prompt))
    asked = text.messages([])[-1]["content"].split("\n\n")[0]
    assert " ".join(asked.split()[2:]) == "Return three times the number that is given."

    reply = "Multiply it */ by three.\n\nThat is all.\n```js\nconst triple = (n) => 3 * n\n```"
    statement = text.statement_from(reply)
    assert statement.endswith(prompt[prompt.index("given.") + len("given.") :])
    assert "3 * n" not in statement
    again = problem_of(JS_RECORD, prompt=statement)
    assert "Multiply it * / by three." in again.description
    assert "That is all." in again.description


@pytest.mark.parametrize("prompt", [*PROMPTS.values(), CPP_RECORD["prompt"]], ids=[*PROMPTS, "cpp"])
def test_features_see_the_comment_and_the_template_but_no_code(prompt):
    parts = split_prose(f"Complete this.\n\n{prompt}\nThink first.", in_docstrings=True)
    prose = " ".join(" ".join(part.text for part in parts if part.is_prose).split())
    assert prose == "Complete this. Return three times the number that is given. Think first."


@pytest.mark.parametrize("value", ["en", "zh-CN", "English", 3, ["en"]])
def test_a_language_that_is_not_for_programming_is_ignored(value):
    assert problem_of(adding_problem(1) | {"language": value}) == problem_of(adding_problem(1))
    assert problem_of(CPP_RECORD | {"language": value}).language == "cpp"


def test_main_holds_the_tests_wherever_it_stands():
    test = "void a(); void b();\nint main() { a(); b(); }\n"
    test += "void a() { assert(triple(1) == 3); }\nvoid b() { assert(triple(2) == 6); }"
    assert [each.source for each in problem_of(CPP_RECORD, test=test).tests] == ["a();", "b();"]


def test_a_file_that_asserts_nothing_has_no_tests():
    assert not problem_of(JS_RECORD, test="console.log(triple(1) === 3 ? 'ok' : 'FAIL')").tests


@pytest.mark.parametrize("line", ["import assert from 'assert'", "const t = require('node:test')"])
def test_tests_that_no_program_could_pass_are_refused(line):
    with pytest.raises(BadInputError, match="no program could pass"):
        problem_of(JS_RECORD, test=f"{line}\nassert(triple(1) === 3)")


@pytest.mark.parametrize("value", ["C#", "java", "javascrpt"])
def test_another_programming_language_is_refused(value):
    with pytest.raises(BadInputError, match=f"language is '{value}'"):
        problem_of(STDIN | {"language": value})
