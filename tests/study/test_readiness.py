"""`plan` says what would stop or spoil the run."""

import pytest

from promptcause.workflows.plan import plan_study
from tests.support.studies import adding_problem, write_jsonl

LOOPBACK = 'provider = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:8000/v1"\n'
TEMPLATES = '[design]\nintentions = []\n[[models]]\nname = "coder"\n'


def notes(study):
    return " ".join(plan_study(study.path)[1])


def test_every_package_that_the_tasks_lack_is_named(study, monkeypatch):
    for name, imports in {"a": "absent_one.sub, yaml", "b": "absent_one, absent_two"}.items():
        (task := study.path / "tasks" / name).mkdir(parents=True)
        (task / "prompt.md").write_text("Write f.")
        tests = f"import {imports}\nfrom solution import f\ndef test_f(): assert f()\n"
        (task / "test_f.py").write_text(tests)
    (study.path / "absent_two.py").touch()  # The sandbox cannot read the current folder.
    monkeypatch.chdir(study.path)
    study.write(f'{TEMPLATES}{LOOPBACK}[problems]\nsource = "tasks"\n')
    assert "import `absent_one` (2 tasks), `absent_two` (1 task), which" in notes(study)


def test_a_missing_key_is_named_and_is_no_error(study, monkeypatch):
    hosted = 'provider = "openai"\nmodel = "m"\nusd_per_million = { input = 1, output = 1 }\n'
    study.write(f"{TEMPLATES}{hosted}[budget]\nmax_usd = 1\n", n_problems=1)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert "m cannot be called yet: the environment variable OPENAI_API_KEY" in notes(study)
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    assert "cannot" not in notes(study)


@pytest.mark.parametrize(("max_tokens", "is_short"), [(100, True), (300, False)])
def test_a_rephraser_with_too_little_room_is_foreseen(study, max_tokens, is_short):
    long = adding_problem(1) | {"prompt": "Add one to the number x. " * 28}
    write_jsonl(study.path / "problems.jsonl", [adding_problem(0), long])
    study.write(
        f'[problems]\nsource = "problems.jsonl"\n[[models]]\nname = "coder"\n{LOOPBACK}'
        f"[rephraser]\n{LOOPBACK}max_tokens = {max_tokens}\n"
    )
    said = notes(study)
    assert ("prose of 1 problem" in said and "`max_tokens` to about 400" in said) == is_short
