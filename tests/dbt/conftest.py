import shutil

import pytest

from promptcause.workflows.run import run_study
from tests.support.studies import StudyFolder, write_jsonl

TIDY = "def add(x):\n    return x + 0\n"
REPLIES = {
    "alike": [TIDY, f"Here it is:\n```python\n{TIDY}```"],
    "mixed": [TIDY, "def add(x):\n    y=str(x)\n    pass\n    return eval( y )\n"],
    "alone": [TIDY],
    "failed": ["```python\ndef add(x):\n    return eval(x\n```", "Sorry, no."],
    "absurd": [TIDY, TIDY, f"def add(x):\n    return len('{'a' * 200_000}')\n"],
}


@pytest.fixture(scope="session")
def built_study(tmp_path_factory):
    """One problem, with a prompt for each kind of reply. Tests that write take a copy."""
    study = StudyFolder(tmp_path_factory.mktemp("built"))
    rows = [
        {"problem_id": "add/0", "model": "m", "prompt": prompt, "response": reply, "tone": tone}
        for (prompt, replies), tone in zip(REPLIES.items(), "aaabb", strict=True)
        for reply in replies
    ]
    write_jsonl(study.path / "replies.jsonl", rows)
    study.write('[[imports]]\npath = "replies.jsonl"\nfactors = { tone = "a" }\n', n_problems=1)
    run_study(study.path, until="grade")
    return study


@pytest.fixture
def study(study, built_study):
    shutil.copytree(built_study.path, study.path, dirs_exist_ok=True)
    return study
