"""The stage that turns prompts into tokens."""

import duckdb
import pytest

from ingest.parsing import stage
from ingest.parsing.columns import parse_columns
from ingest.parsing.parser import parse_texts
from ingest.parsing.syllables import count_syllables
from ingest.problems.problem import Problem
from ingest.rows import Prompt
from ingest.workers.pool import Workers
from tests.features.texts import SENTENCES
from warehouse.progress import Progress
from warehouse.schema import migrate
from warehouse.tables import insert


def add_problem(db, statement, wordings):
    problem = Problem(statement, statement)
    rows = [
        Prompt.of(statement, {}, False, text)._asdict() | parse_columns(text, problem)
        for text in wordings
    ]
    insert(db, "raw.prompts", rows)


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as started:
        yield started


def test_adding_a_problem_parses_only_its_own_new_texts(workers, monkeypatch):
    parsed, submit = [], workers.submit

    def record(task):
        parsed.extend(map(sorted, task.inputs))
        return submit(task)

    monkeypatch.setattr(workers, "submit", record)
    with duckdb.connect() as db:
        migrate(db)
        add_problem(db, "Add them.", ["Add them.", "Sum them."])
        stage.parse_missing(db, workers, Progress())
        add_problem(db, "Sort them.", ["Order them.", "Sum them."])
        stage.parse_missing(db, workers, Progress())
        stage.parse_missing(db, workers, Progress())
        stored = db.sql("select parse_id, prose from raw.parses").fetchall()
    assert parsed == [["Add them.", "Sum them."], ["Order them.", "Sort them."]]
    assert sorted(stored) == sorted((stage.parse_id(t), t) for texts in parsed for t in texts)


def test_a_prompt_without_a_problem_has_no_original():
    assert parse_columns("Add them.", None)["original_parse_id"] is None


def test_workers_give_the_parses_that_each_text_gets_alone(workers, monkeypatch):
    monkeypatch.setattr(stage, "_CHARACTERS_IN_A_CHUNK", 100)
    monkeypatch.setattr(stage, "_TEXTS_FOR_A_WORKER", 1)
    with duckdb.connect() as db:
        migrate(db)
        add_problem(db, SENTENCES[0], SENTENCES)
        stage.parse_missing(db, workers, Progress())
        rows = db.table("raw.parses").to_arrow_table().to_pylist()
    stored = {row.pop("parse_id"): row for row in rows}
    assert stored == {stage.parse_id(text): parse_texts([text])[0] for text in SENTENCES}


def test_list_items_and_headings_end_a_sentence():
    (parse,) = parse_texts(["# Rules\n\n- keep the order\n- drop the\n  rest\n2) stop"])
    assert parse["prose"] == "Rules\nkeep the order\ndrop the rest\nstop"
    assert [token["sentence"] for token in parse["tokens"]] == [0, 1, 1, 1, 2, 2, 2, 3]
    assert parse["tokens"][2]["head"] == 3  # Heads count through the whole text.


def test_a_paragraph_stays_prose_when_it_mentions_a_result():
    paragraph = (
        "Write a function for the sequence that starts with f(0) = 1, and in which every later "
        "term is twice the term that comes before it."
    )
    (parse,) = parse_texts([f"{paragraph}\nf(3) = 8"])
    assert (parse["prose"], parse["verbatim"]) == (paragraph, "f(3) = 8")


@pytest.mark.parametrize(
    ("text", "words"),
    [("Add `x` to $ y $ or $z$.", "Add x to y or z$."), ("Pay $2 or $3.", "Pay $ 2 or $ 3")],
)
def test_the_marks_around_code_and_formulas_are_not_words(text, words):
    (parse,) = parse_texts([text])
    assert [token["text"] for token in parse["tokens"] if token["is_word"]] == words.split()


@pytest.mark.parametrize(
    ("syllables", "words"),
    [
        (1, "the be time takes used whole called 42 n queue"),
        (2, "table tuples returned sorted cases matches unique lately function equal being create"),
        (3, "integer previous actual radius maxItem max_item"),
        (4, "variable associate dictionary"),
    ],
)
def test_syllables(syllables, words):
    assert [word for word in words.split() if count_syllables(word) != syllables] == []
