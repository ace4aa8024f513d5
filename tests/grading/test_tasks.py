"""A team's own tasks: folders of a prompt, pytest files and perhaps a solution."""

import venv

import pytest

from ingest.experiment.coder_prompt import with_instruction
from ingest.extraction.answer import extract_code
from promptcause.cli import main
from tests.support.grading import load
from tests.support.server import model_sections
from warehouse.errors import UserError

TOTALS = """
import pandas as pd

class NoRows(ValueError):
    pass

def totals(frame):
    if frame.empty:
        raise NoRows("no rows")
    return frame.groupby("shop", as_index=False)["sales"].sum()
"""
TESTS = """
import pandas as pd
import pytest
from solution import NoRows, totals

def test_totals(sales):
    pd.testing.assert_frame_equal(totals(sales), pd.DataFrame({"shop": ["a", "b"], "sales": [4, 2]}))

@pytest.mark.parametrize(("rows", "shops"), [(1, 1), (3, 2)])
def test_shops(sales, rows, shops, tmp_path):
    totals(sales.head(rows)).to_csv(tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == shops

def test_empty(sales):
    with pytest.raises(NoRows, match="no rows"):
        totals(sales.head(0))

@pytest.mark.skip
def test_skipped(): ...

@pytest.mark.xfail
def test_known_to_fail(): ...
"""
FIXTURES = """
import pandas, pytest

@pytest.fixture
def sales():
    return pandas.read_csv("data/sales.csv")
"""
DOUBLES = "from solution import f\ndef test_f(): assert f(2) == 4\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def task(tmp_path, tests, **more):
    return write(tmp_path / "task", {"prompt.md": "Do it.", "test_it.py": tests, **more})


@pytest.fixture(scope="module")
def totals(bench, tmp_path_factory):
    files = {
        "conftest.py": FIXTURES,
        "prompt.md": "A template, not a task: {prompt}",
        "sales/totals [1]/prompt.md": "Add up each shop's sales.",
        "sales/totals [1]/solution.py": TOTALS,
        "sales/totals [1]/test_totals.py": TESTS,
        "sales/totals [1]/data/sales.csv": "shop,sales\na,1\nb,2\na,3\n",
    }
    return bench.standings(write(tmp_path_factory.mktemp("tasks"), files))["sales/totals [1]"]


def test_each_case_that_is_not_skipped_is_a_test(totals):
    assert totals.status == "ok"
    assert [case.name.split("::")[1] for case in totals.problem.tests] == [
        *("test_totals", "test_shops[1-1]", "test_shops[3-2]", "test_empty"),
    ]
    assert with_instruction(totals.problem, totals.problem.statement) == (
        "Solve this task in Python, as one module that defines `totals`, `NoRows`.\n\n"
        "Add up each shop's sales."
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (".sum()", ".max()", "wrong pass pass pass"),
        ("if frame.empty", "if False", "pass pass pass wrong"),
        ("raise NoRows", "raise KeyError", "pass pass pass error"),
        ("if frame.empty", "assert len(frame) != 1\n    if frame.empty", "pass error pass pass"),
        ('raise NoRows("no rows")', "__import__('pytest').skip()", "pass pass pass error"),
        ("if frame.empty", "if len(frame) == 1: __import__('os')._exit(0)\n    if frame.empty", "pass error pass pass"),
        ("NoRows", "Empty", "error error error error"),
    ],
)  # fmt: skip
def test_pandas_and_raises_decide(bench, totals, old, new, expected):
    reply = f"Here:\n```python{TOTALS.replace(old, new)}\nprint(totals(input()))\n```"
    assert bench.outcomes(totals, reply) == expected.split()


@pytest.mark.parametrize("names", [["a_test.py"], ["a_test.py", "test_b.py"]])
def test_files_are_found_by_both_of_pytests_patterns(bench, tmp_path, names):
    files = {"prompt.md": "Do it."} | dict.fromkeys(names, DOUBLES)
    found = bench.standings(write(tmp_path / "task", files))["task"]
    assert [case.name.split("::")[0].rpartition("/")[2] for case in found.problem.tests] == names
    assert bench.outcomes(found, "def f(x): return x") == ["wrong"] * len(names)


def test_a_task_needs_no_solution_and_may_use_unittest(bench, tmp_path):
    tests = """
import unittest
import solution as s

class Doubling(unittest.TestCase):
    def test_many(self):
        for n in (2, 3):
            with self.subTest(n):
                self.assertEqual(s.f(n), 2 * n)

    def test_one(self):
        self.assertEqual(s.f(0), 0)
"""
    found = bench.standings(task(tmp_path, tests))["task"]
    assert found.status == "no_reference"
    assert bench.outcomes(found, "def f(n): return 2 * n") == ["pass", "pass"]
    assert bench.outcomes(found, "def f(n): return n * n") == ["wrong", "pass"]
    hangs = "def f(n):\n    while n: pass\n    return 0"
    assert bench.outcomes(found, hangs, seconds=1) == ["timeout", "pass"]


@pytest.mark.parametrize("solution", ["def f(n): return n", "def f(:"])
def test_a_failing_solution_leaves_its_task_out(bench, tmp_path, solution):
    found = bench.standings(task(tmp_path, DOUBLES, **{"solution.py": solution}))
    assert found["task"].status == "reference_fails"


@pytest.mark.parametrize(
    "body",
    [
        "__import__('os')._exit(0)",
        "__import__('pytest').skip()",
        "__import__('os').write(3, b'[\"value\",null,0]\\n')",
    ],
)
def test_a_program_cannot_declare_its_own_pass(bench, tmp_path, body):
    standing = bench.standings(task(tmp_path, DOUBLES))["task"]
    assert bench.outcomes(standing, f"def f(x):\n    {body}") in (["wrong"], ["error"])


def test_a_program_cannot_read_the_solution(tmp_path):
    problem = load(task(tmp_path, DOUBLES, **{"solution.py": "def f(n): return 2 * n"}))["task"]
    assert list(problem.suite.files) == ["task/test_it.py"]


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("def test_f(): assert True", "take nothing from the module `solution`"),
        (DOUBLES + "def test_g(:", "test_it.py is not valid Python at line 3"),
        (
            DOUBLES + "def test_g():\n    __import__('pytest').importorskip('no_such_package')",
            "no_such_package",
        ),
        (DOUBLES + "def test_g(): __import__('no_such_package')", "no_such_package"),
        (DOUBLES + "def test_g(database): f(1)", "there is no fixture 'database'"),
        (DOUBLES + "open('missing.csv')", "cannot load this task's tests: FileNotFoundError"),
    ],
)
def test_tests_that_cannot_run_are_reported(bench, tmp_path, tests, message):
    with pytest.raises(UserError, match=message):
        bench.standings(task(tmp_path, tests))


def test_a_package_that_the_teams_interpreter_lacks_costs_nothing(study, server, tmp_path, capsys):
    venv.create(tmp_path / "env")
    task(study.path, DOUBLES)
    study.write('[problems]\nsource = "task"\n' + model_sections(server.url))
    with (study.path / "study.toml").open("a") as file:
        file.write(f'python = "{tmp_path}/env/bin/python"\n')
    assert main(["run", str(study.path)]) == 2
    assert "No module named 'pytest'" in capsys.readouterr().err
    assert not server.requests


@pytest.mark.parametrize(
    "module",
    [
        "import logging\nlog = logging.getLogger(__name__)\ndef f(n):\n    log.debug(n)\n    return 2 * n",
        "STEPS = []\ndef step(g): STEPS.append(g)\ndef f(n): return STEPS[0](n)\n@step\ndef double(n): return 2 * n",
        "class Step: ...\ndef f(n): return Step.__subclasses__()[0].by * n\nclass Double(Step): by = 2",
        "def f(n): return 2 if n == 1 else n * f.unit\nf.unit = f(1)",
        "def f(n): return 2 if n == 1 else n * UNIT\nONE = f(1)\nUNIT = ONE",
        "import os\nwith open(os.devnull) as file: EXTRA = len(file.read())\ndef f(n): return 2 * n + EXTRA",
    ],
)  # fmt: skip
def test_a_module_keeps_its_set_up_and_loses_its_demonstration(tmp_path, module):
    problem = load(task(tmp_path, DOUBLES))["task"]
    demo = "n = int(input())\ndef main(): print(f(n))\n", "\nprint(f(3))\nmain()\n"
    code = extract_code(f"```python\n{demo[0]}{module}{demo[1]}```", problem)
    exec(code, names := {"__name__": "solution"})
    assert names["f"](2) == 4
    assert "print" not in code


@pytest.mark.parametrize("files", [["b/Prompt.md"], ["b/prompt.md", "b/data/prompt.md"]])
def test_tests_that_belong_to_no_task_are_refused(tmp_path, files):
    files = ["a/prompt.md", "a/test_it.py", "b/test_it.py", *files]
    with pytest.raises(UserError, match="belong to no task"):
        load(write(tmp_path, dict.fromkeys(files, DOUBLES)))
