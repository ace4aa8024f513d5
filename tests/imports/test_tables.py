"""Plain tables: constants, mapped columns, and CSV as people save it."""

import json

import pytest

from ingest.study import text_files

KEYS = 'factors = { style = "none" }\nmetrics = ["score"]'
CSV = 'problem_id,model,style,prompt,score\n007,m,none,"a, ""b""\n  \nc",1\n7,m,null,,0.5\n'


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("\n", "\r\n", 1),
        CSV.replace("\n", "\r\n").replace("\r\n", "\n", 1),
        CSV.replace("\n", "\r"),
        "  \n,,\n" + CSV.replace("\n7,", '\n \t\n,,\n , ,,,\n"","","","",""\n7,') + "   ",
        CSV.replace("problem_id", "Problem ID"),
        CSV.replace("problem_id", "task_id"),
        CSV.replace(",1\n", ",Yes\n"),
        'sep=;\r\nproblem_id;model;style;prompt;score\n007;m;none;"a, ""b""\n  \nc";TRUE\n7;m;null;;0,5\n',
    ],
    ids=["one CRLF", "one LF", "CR", "blank rows", "header", "task_id", "yes", "Excel's hint"],
)
def test_a_form_of_csv_reads_as_the_clean_file(importer, text):
    found = importer.add("a.csv", text, KEYS).load().samples
    assert [(s.prompt.problem_id, s.prompt.levels["style"], s.prompt.prompt, s.imported_values["score"]) for s in found] == [
        ("007", "none", 'a, "b"\n  \nc', 1), ("7", "null", None, 0.5),
    ]  # fmt: skip


HEADER = "problem_id,model,style,score\n"


@pytest.mark.parametrize("size", [1, 7, 30])
def test_a_csv_reads_the_same_wherever_its_pieces_end(importer, monkeypatch, size):
    text = "\ufeff" + CSV.replace("\n7,", "\n \n\n7,").replace("\n", "\r\n")
    whole = importer.add("a.csv", text, KEYS).load().samples
    monkeypatch.setattr(text_files, "_BYTES_IN_A_PIECE", size)
    assert importer.add("a.csv", text, KEYS).load().samples == whole
    assert "line 8" in importer.add("a.csv", text.encode() + b"\xff", KEYS).refusal()


def test_a_long_table_keeps_its_order_and_its_late_faults_are_found(importer):
    rows = [
        {"problem_id": n // 3, "model": "m", "style": "none", "prompt": "Do.", "score": n}
        for n in range(1201)
    ]
    found = importer.add("a.jsonl", rows, KEYS).load().samples
    assert [(s.sample, s.imported_values["score"]) for s in found] == [
        (n % 3, n) for n in range(1201)
    ]
    message = importer.add("a.jsonl", [*rows, rows[0] | {"sample": 1}], KEYS).refusal()
    assert "line 2." in message and "line 1202" in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Results of May\n" + HEADER + "1,m,none,1\n", "no title above it"),
        ("Results of May,,,\n" + HEADER + "1,m,none,1\n", "no title above it"),
        (HEADER + '1,m,none,1\n2,"m,none,1\n3,m,none,1\n', "row 3"),
        (HEADER + '1,m,none,1\n2,m,none,"1\n3,m,none,1', "row 3"),
        (HEADER + "1,m,none,1\n\n  \n2,m,none,0,5\n", "row 5"),
        (HEADER + "1,m,none,1\n\n  \n2,m,none,good\n", "row 5"),
        ((HEADER + "1,m,none,1.234\n2,m,none,987\n").replace(",", ";"), "decimals or thousands"),
        (HEADER + "1,m,none,1\n2,M,none,1\n", "`model` is 'M' here, and 'm' at"),
        (HEADER + "1,m,none,1\n1,m,TRUE,1\n2,m,1,1\n", "`style` is '1' here, and 'true' at"),
        ("sample," + HEADER + "0,1,m,none,1\n0,1,m,none,0\n", "already at"),
    ],
    ids=[
        "title",
        "padded title",
        "open quote",
        "open last quote",
        "bare decimal comma",
        "bad cell",
        "thousands",
        "model spelt twice",
        "level spelt twice",
        "duplicate",
    ],
)
def test_a_doubtful_csv_is_refused_with_its_cause(importer, text, expected):
    assert expected in importer.add("a.csv", text, KEYS).refusal()


def test_a_sample_number_may_repeat_where_another_column_differs(importer):
    text = "wording,sample," + HEADER + "a,0,1,m,none,1\nb,0,1,m,none,1\n"
    assert len({s.prompt.prompt_id for s in importer.add("a.csv", text, KEYS).load().samples}) == 2


def test_an_array_named_as_json_lines_and_a_typographic_minus(importer):
    rows = [{"problem_id": 1, "model": "m", "style": "none", "score": "\N{MINUS SIGN}2"}]
    found = importer.add("a.jsonl", "\ufeff" + json.dumps(rows, indent=1), KEYS).load()
    assert [sample.imported_values for sample in found.samples] == [{"score": -2}]


def test_an_invisible_character_in_the_study_file_is_named(importer):
    assert "no-break space" in importer.add("a.csv", CSV, 'model =\xa0"m"').refusal()


def test_columns_are_mapped_and_lists_are_samples(importer):
    row = {
        "Id": "add/0",
        "meta": {"llm": "m"},
        "prompt": "Not what was sent.",
        "outputs": ["a", None],
        "ok": [True, False],
        "cost": 2,
    }
    keys = 'metrics = ["solved", "cost"]\n[imports.columns]\nproblem_id = "id"\nmodel = "meta.llm"\nprompt = ""\nresponse = "outputs"\nsolved = "ok"'
    found = importer.add("a.jsonl", [row], keys).load(n_problems=1).samples
    assert [(s.model, s.sample, s.response, s.missing_reason, s.imported_values) for s in found] == [
        ("m", 0, "a", None, {"solved": 1, "cost": 2}), ("m", 1, None, "no_reply", {"solved": 0, "cost": 2}),
    ]  # fmt: skip
    assert found[0].prompt == found[1].prompt
    assert found[0].prompt.prompt is None
    assert "differ in length" in importer.add("a.jsonl", [row | {"ok": [True]}], keys).refusal()


def add_run(importer, level, ids, keys='model = "m"'):
    rows = [{"problem_id": each, "score": 1} for each in ids]
    return importer.add(
        f"{level}.jsonl", rows, f'metrics = ["score"]\nlevels.style = "{level}"\n{keys}'
    )


def test_the_first_level_is_the_reference_unless_an_import_names_one(importer):
    for keys, reference in (("", "old"), ('factors.style = "new"', "new")):
        add_run(importer, "old", "12")
        found = add_run(importer, "new", "123", f'model = "m"\n{keys}').load()
        assert (found.factors["style"].reference, list(found.factors["style"].levels)) == (
            reference,
            ["old", "new"],
        )
        assert "only one of" in found.notes[-1] and found.notes[-1].endswith("1 (3).")


def test_runs_that_cannot_be_paired_say_why(importer):
    add_run(importer, "old", "12")
    assert "no model in common" in add_run(importer, "new", "12", 'model = "n"').refusal()
    add_run(importer, "old", "12")
    assert (
        "no problem in common: one has 3, 4, and the other 1, 2"
        in add_run(importer, "new", "34").refusal()
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('model = "m"', "several values, such as 'a' and 'b'"),
        ('columns = { score = "points" }', "no column `points`"),
        ('columns = { id = "problem_id" }', "our name first"),
        ('levels = { solved = "x" }', "'solved' is a metric"),
        ('levels = { style = "x" }\nfactors = { style = "y" }', "'y' never occurs"),
    ],
)
def test_a_wrong_section_is_refused(importer, keys, expected):
    text = "problem_id,model,score\n1,a,1\n1,b,0\n"
    assert expected in importer.add("a.csv", text, f'metrics = ["score"]\n{keys}').refusal()


def test_a_copy_of_a_file_is_not_counted_twice(importer):
    importer.add("a.csv", CSV, KEYS)
    assert "first as a.csv" in importer.add("b.csv", CSV, KEYS).refusal()


def test_ids_that_do_not_count_are_reported(importer):
    ids = ["add/0", "add/1", "add/2"]
    message = add_run(importer, "old", [*ids, "x", "y", "y"]).refusal(n_problems=3)
    assert "'x' is not in [problems]. Other unknown ids: 1 (y)." in message
    found = add_run(importer, "old", ids).load('[problems]\nsource = "problems.jsonl"\nlimit = 1')
    assert "Samples: 1." in found.notes[0] and "under [problems]: 2." in found.notes[0]
