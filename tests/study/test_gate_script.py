"""examples/ci/gate.sh in a real repository. In promptcause's place, a script logs its arguments."""

import os
import shutil
import subprocess

import pytest

from ingest.study.loading import load_study
from tests.support.studies import ROOT, adding_problem, write_jsonl


@pytest.fixture
def gate(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "ci", tmp_path / "repo" / "prompt-gate")
    write_jsonl(folder / "problems.jsonl", [adding_problem(0)])
    (tmp_path / "promptcause").write_text('#!/bin/sh\necho "promptcause $*"\n')
    (tmp_path / "promptcause").chmod(0o755)
    commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a"
    history = f"git init -q && {commit} && git add . && {commit}"
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    subprocess.run(history, shell=True, cwd=folder.parent, env=env, check=True)

    def call(*arguments):
        command = [folder / "gate.sh", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, env=env)
        return done.returncode, done.stdout

    call.folder = folder
    return call


def test_with_nothing_to_compare_it_passes_and_spends_nothing(gate):
    """`run` refuses a factor whose levels are the same."""
    assert gate("HEAD") == (0, "The wording is unchanged.\n")
    assert gate("HEAD~") == (
        0,
        "This change adds the gate, so there is no old wording to compare with.\n",
    )
    assert gate("mistyped")[0] != 0 and gate()[0] != 0


@pytest.mark.parametrize("name", ["system.txt", "template.txt"])
def test_a_changed_file_is_compared_with_the_one_in_git(gate, name):
    (gate.folder / name).write_text("Hurry. {prompt}")
    status, printed = gate("HEAD", "--margin", "0.1")
    assert status == 0 and printed.startswith("promptcause run .\npromptcause check .")
    assert printed.endswith("--margin 0.1\n")
    [factor] = load_study(gate.folder).factors
    assert ["Hurry" in str(factor.levels[level]) for level in ("main", "proposed")] == [False, True]
