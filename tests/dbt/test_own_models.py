import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ingest.study.loading import load_study
from promptcause.cli import main
from promptcause.workflows.freshness import key_of_inputs
from tests.support.studies import ROOT, StudyFolder
from warehouse.own_models import link_own_models

pytestmark = pytest.mark.xdist_group("built_study")

PER_SAMPLE = "select program_id, 1 as mine from {{ ref('programs') }}"


def write_the_manuals_example(study):
    manual = (ROOT / "docs" / "dbt.md").read_text()
    for text, name in re.findall(r"```\w+\n((?:--|#) (models/\S+)\n.*?)```", manual, re.DOTALL):
        (study.path / name).parent.mkdir(exist_ok=True)
        (study.path / name).write_text(text)


def write_model(study, sql=PER_SAMPLE, column="mine", marks="kind: metric", model="own"):
    shutil.rmtree(study.path / "models", ignore_errors=True)
    (study.path / "models").mkdir()
    (study.path / "models" / f"{model}.sql").write_text(sql)
    (study.path / "models" / "own.yml").write_text(
        f"models: [{{name: {model}, columns: [{{name: {column}, config: {{meta: {{{marks}}}}}}}]}}]"
    )


def plain_dbt(study, *arguments):
    output = study.path.parent / "dbt output"
    return subprocess.run(
        [Path(sys.executable).with_name("dbt"), *arguments],
        cwd=ROOT / "dbt",
        env=os.environ
        | {"PROMPTCAUSE_STUDY": study.path, "DBT_TARGET_PATH": output, "DBT_LOG_PATH": output},
        capture_output=True,
        text=True,
    )


def values(study, column, mart="observations"):
    return dict(study.rows(f"select prompt, {column} from marts.{mart} natural join marts.prompts"))


def test_the_manuals_example_is_analysed_and_leaves_when_removed(study):
    write_the_manuals_example(study)
    assert main(["run", str(study.path)]) == 0
    assert values(study, "n_lines")["mixed"] == (2 + 4) / 2
    assert values(study, "says_please", "prompt_features")["mixed"] == 0
    assert study.rows(
        "select kind, label, good_direction from marts.dictionary where name = 'n_lines'"
    ) == [("metric", "lines of code", "lower")]
    assert study.value("select count(*) from results.effects where metric = 'n_lines'") == 1

    shutil.rmtree(study.path / "models")
    assert main(["run", str(study.path), "--until", "grade"]) == 0
    assert not study.rows("from marts.dictionary where name in ('n_lines', 'says_please')")
    assert not (study.path / ".dbt").exists()


def test_models_that_dbt_does_not_know_of_are_not_passed_over(study, monkeypatch, capsys):
    write_model(study)
    monkeypatch.setattr("warehouse.dbt.link_own_models", lambda _: False)  # As in plain dbt.
    assert main(["run", str(study.path), "--until", "generate"]) == 2
    assert "Run `promptcause dbt DIR build` once" in capsys.readouterr().err


def test_plain_dbt_builds_them_and_leaves_their_files_alone(study):
    write_the_manuals_example(study)
    sources = {path: path.read_text() for path in (study.path / "models").iterdir()}
    link_own_models(study.path)
    built = plain_dbt(study, "build")
    assert built.returncode == 0, built.stdout
    assert values(study, "n_lines")["alone"] == 2
    assert sources == {path: path.read_text() for path in (study.path / "models").iterdir()}


def test_an_edit_makes_the_study_stale_but_other_kinds_of_model_do_not(study):
    def key():
        return key_of_inputs(load_study(study.path))

    without = key()
    (study.path / "models").mkdir()
    (study.path / "models" / "modeling_llama.py").write_text("import torch")
    assert key() == without
    keys = {without}
    for edit in ({}, {"sql": PER_SAMPLE + " limit 1"}, {"marks": "kind: feature"}):
        write_model(study, **edit)
        keys.add(key())
    assert len(keys) == 4


@pytest.fixture(scope="module")
def reused_study(built_study, tmp_path_factory):
    """One folder for many cases, so that dbt parses only the model that changed."""
    folder = tmp_path_factory.mktemp("reused") / "odd [name]"
    return StudyFolder(shutil.copytree(built_study.path, folder))


def build_own(study):
    return main(["dbt", str(study.path), "run", "--select", "package:study", "--quiet"])


def test_a_metric_of_observations_can_read_the_marts_and_be_built_again(reused_study):
    for factor in (1, 3):
        ratio = f"{factor} / black_count as mine from {{{{ ref('observations') }}}}"
        write_model(reused_study, f"select prompt_id, model, {ratio}")
        assert build_own(reused_study) == 0
        found = values(reused_study, "mine")
        assert (found["mixed"], found["alike"]) == (factor, None)  # Not infinity.
    assert reused_study.rows("select label from marts.dictionary where name = 'mine'") == [
        ("mine",)
    ]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({"sql": "selec 1", "column": "new"}, r"\(models/own\.sql\).*syntax error"),
        ({"sql": "from {{ ref('programmes') }}"}, r"\(models/own\.sql\).*programmes"),
        ({"marks": "kind: ["}, r"own\.yml"),
        ({"model": "prompts"}, r"models/prompts\.sql"),
        ({"column": "Pass_Rate"}, "name of a built-in metric"),
        ({"column": "tone"}, "name of a factor"),
        ({"column": "other"}, "not in its SQL"),
        ({"marks": "kind: metrics"}, "Use metric or feature"),
        ({"marks": "kind: feature"}, "needs `prompt_id`"),
        ({"sql": f"{PER_SAMPLE} union all {PER_SAMPLE}"}, "several rows for one program_id"),
        ({"sql": PER_SAMPLE.replace("1", "'many'")}, "other than numbers"),
    ],
)
def test_a_faulty_model_is_the_users_to_fix(reused_study, model, expected, capsys):
    before = reused_study.rows("from marts.observations order by all")
    write_model(reused_study, **model)
    assert build_own(reused_study) == 2
    message = capsys.readouterr().err
    assert re.search(f"own dbt models cannot be used.*{expected}", message, re.DOTALL), message
    assert reused_study.rows("from marts.observations order by all") == before
