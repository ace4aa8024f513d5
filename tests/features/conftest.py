"""One study holds every test's prompts, because a run takes seconds however small it is."""

import os

import pytest

from tests.features.texts import MIXTURES, NAMED, PLAIN, clamp_problem
from tests.support.studies import ROOT, StudyFolder, adding_problem, write_jsonl
from warehouse.reading import read

STUDY = """
[problems]
source = "problems.jsonl"

[[imports]]
path = "prompts.jsonl"
metrics = ["score"]
"""


def read_features(study):
    """Map each prompt's text to its features."""
    with read(study.warehouse) as db:
        query = """
            select prompt, features.* exclude (prompt_id)
            from marts.prompt_features as features join marts.prompts using (prompt_id)
        """
        rows = db.sql(query).to_arrow_table().to_pylist()
    return {row.pop("prompt"): row for row in rows}


@pytest.fixture(scope="session")
def two_runs(tmp_path_factory):
    """Run the study with lftk hidden, then again as it is installed, with nothing else changed."""
    study = StudyFolder(tmp_path_factory.mktemp("features")).write(STUDY)
    write_jsonl(study.path / "problems.jsonl", [clamp_problem(), adding_problem(0)])
    texts = {"clamp": ["", *NAMED.values(), *PLAIN, *MIXTURES[20:]], "add/0": MIXTURES[:20]}
    rows = [
        {"problem_id": problem_id, "model": "m", "prompt": text, "score": 1}
        for problem_id, its_texts in texts.items()
        for text in its_texts
    ]
    write_jsonl(study.path / "prompts.jsonl", rows)

    hiding = tmp_path_factory.mktemp("hiding")
    (hiding / "sitecustomize.py").write_text("import sys\nsys.modules['lftk'] = None\n")
    study.call("run", env={"PYTHONPATH": f"{hiding}{os.pathsep}{ROOT}"})
    without_lftk = read_features(study)
    study.call("run")
    return study, without_lftk


@pytest.fixture(scope="session")
def measured_study(two_runs):
    return two_runs[0]


@pytest.fixture(scope="session")
def features(measured_study):
    return read_features(measured_study)


@pytest.fixture(scope="session")
def features_without_lftk(two_runs):
    return two_runs[1]
