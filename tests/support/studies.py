"""Small studies on disk, and the real command line to run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from warehouse.reading import read

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "promptcause"]

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the outside data is not here")


def _can_isolate():
    from ingest.grading.pool import Pool
    from ingest.study.settings import Grading
    from warehouse.errors import UserError

    try:
        with Pool(Grading(), size=1) as pool:
            pool.start()
    except UserError as error:
        if "cannot isolate" not in str(error):
            raise
        return False
    return True


SANDBOX = "on" if _can_isolate() else "off"
needs_isolation = pytest.mark.skipif(SANDBOX == "off", reason="this kernel cannot isolate")


def adding_problem(number):
    """A problem in the HumanEval layout, whose function adds `number`."""
    return {
        "task_id": f"add/{number}",
        "prompt": f'def add(x):\n    """Return x plus {number}, as a whole number.\n'
        f'    >>> add(0)\n    {number}\n    """\n',
        "entry_point": "add",
        "canonical_solution": f"    return x + {number}\n",
        "test": "def check(candidate):\n"
        + "".join(f"    assert candidate({x}) == {x + number}\n" for x in (0, 1, 5, -2)),
    }


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


class StudyFolder:
    def __init__(self, path):
        self.path = path
        self.warehouse = path / "warehouse.duckdb"
        path.mkdir(exist_ok=True)

    def write(self, text, n_problems=None):
        """Write the study file, with the quick kind of discovery, and problems if asked."""
        if n_problems:
            write_jsonl(self.path / "problems.jsonl", map(adding_problem, range(n_problems)))
            text += '\n[problems]\nsource = "problems.jsonl"\n'
        text += f'\n[analysis]\ndiscovery = "search"\n[grading]\nsandbox = "{SANDBOX}"\n'
        (self.path / "study.toml").write_text(text)
        return self

    def start(self, command, *arguments, env=None):
        return subprocess.Popen(
            [*COMMAND, command, str(self.path), *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        )

    def call(self, command, *arguments, status=0, env=None):
        """Run a command to its end, check its exit status, and return its stdout and stderr."""
        return finish(self.start(command, *arguments, env=env), status)

    def rows(self, query):
        with read(self.warehouse) as db:
            return db.sql(query).fetchall()

    def value(self, query):
        ((value,),) = self.rows(query)
        return value


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == status and "Traceback" not in stderr, stdout + stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def read_cases(name):
    """The model-written cases in tests/cases, as parameters."""
    lines = (ROOT / "tests" / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [pytest.param(case, id=case["id"]) for case in map(json.loads, lines)]
