"""A pasted prompt's features are the study's own, and stored SQL can reach nothing else."""

import shutil

import duckdb
import pytest

from promptcause.workflows.pasted_prompt import features_of, place_prompt
from promptcause.workflows.whatif import Question, ask
from tests.features.texts import MIXTURES, PLAIN
from warehouse import scratch
from warehouse.errors import UserError
from warehouse.reading import read


@pytest.fixture
def db(measured_study, tmp_path):
    with duckdb.connect(shutil.copy(measured_study.warehouse, tmp_path / "copy.duckdb")) as db:
        yield db


def pasted_features(db, text):
    return features_of(db, place_prompt(db, "clamp", text, text))


def test_a_prompt_of_the_study_gets_its_stored_features_however_it_was_saved(
    measured_study, features
):
    text = next(text for text in MIXTURES[20:] if "\n" in text.strip())
    saved = "\ufeff" + text.replace("\n", "\r\n") + "\r\n"
    answer = ask(measured_study.warehouse, Question(prompt=saved, problem_id="clamp"))
    assert {feature.name: feature.value for feature in answer.features} == features[text]
    assert answer.prompt == text
    with read(measured_study.warehouse) as db:
        assert place_prompt(db, "clamp", "New.\n", "") == place_prompt(db, "clamp", "New.", "")


def test_a_prompt_that_the_warehouse_has_never_seen_gets_what_a_run_gives_it(db, features):

    db.execute(
        "delete from raw.parses where parse_id in (select parse_id from raw.prompts where prompt = ?)",
        [MIXTURES[21]],
    )
    db.execute("delete from raw.prompts where prompt = ?", [MIXTURES[21]])
    db.execute("delete from raw.word_norms")
    assert pasted_features(db, MIXTURES[21]) == features[MIXTURES[21]]


@pytest.mark.parametrize(
    "sql",
    [
        "select '' as prompt_id, size as t_word from read_text('{folder}/private.txt')",
        "select '' as prompt_id, count(*) as t_word from glob('{folder}/*')",
        "select '' as prompt_id, 1 as t_word; copy (select 1) to '{folder}/written.csv'",
        "select '' as prompt_id, count(*) as t_word from range(1e15::bigint) t(i) where hash(i) = 1",
    ],
)
def test_stored_sql_reads_no_file_writes_none_and_ends(db, tmp_path, monkeypatch, sql):
    (tmp_path / "private.txt").write_text("private")
    update = "update meta.feature_sql set features = ['t_word'], sql = ?"
    db.execute(update, ["select '' as prompt_id, 7 as t_word"])
    assert pasted_features(db, PLAIN[0]) == {"t_word": 7}
    monkeypatch.setattr(scratch, "SECONDS_ALLOWED", 0.3)
    db.execute(update, [sql.format(folder=tmp_path)])
    with pytest.raises(UserError, match="feature SQL failed"):
        pasted_features(db, PLAIN[0])
    assert not (tmp_path / "written.csv").exists()


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (Question(prompt="Clamp it.", problem_id="clam"), "The choices are: clamp, add/0"),
        (Question(prompt="Clamp it."), "add --problem"),
        (Question(prompt="\ufeff \n", problem_id="clamp"), "is empty"),
        (Question(shifts={"t_word": 1}, prompt="Clamp it.", problem_id="clamp"), "nothing else"),
    ],
)
def test_bad_input_says_what_would_do(measured_study, question, said):
    with pytest.raises(UserError, match=said):
        ask(measured_study.warehouse, question)
