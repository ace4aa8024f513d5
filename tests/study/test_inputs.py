"""Good input, in the forms that users bring it in."""

import gzip
import json

import pyarrow
import pytest
from pyarrow import parquet

from ingest.inputs import load_inputs
from ingest.problems.loading import load_problems
from ingest.problems.problem import CallTest, StdinTest
from ingest.study.loading import load_study
from ingest.study.settings import ProblemSource
from promptcause.cli import main
from tests.support.server import model_sections
from tests.support.studies import SHARED, adding_problem, needs_shared, write_jsonl
from warehouse.errors import UserError

IMPORT = '[[imports]]\npath = "{}"\nfactors = {{ style = "none" }}\nmetrics = ["score", "ok"]\n'
ROWS = [
    {"problem_id": "007", "model": "m", "style": "none", "prompt": 'Say "a;b",\nthen stop.', "score": 0.5, "ok": True},
    {"problem_id": "7", "model": "m", "style": "NA", "prompt": "Café", "score": None, "ok": False},
]  # fmt: skip
CSV = 'problem_id,model,style,prompt,score,ok\n007,m,none,"Say ""a;b"",\nthen stop.",0.5,true\n7,m,NA,Café,,false\n'


def imported(study, name):
    return list(load_inputs(load_study(study.write(IMPORT.format(name)).path)).imported.samples)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("problem_id,model", " Problem_ID , MODEL")
        .replace("true", "TRUE")
        .replace("false", "0"),
        "\n" + CSV.replace("\n7,", "\n,,,,,\n\n7,") + "\n\n",
        'problem_id;model;style;prompt;score;ok;\n007;m;none;"Say ""a;b"",\nthen stop.";0,5;1;\n7;m;NA;Café;;0;\n',
        'problem_id\tmodel\tstyle\tprompt\tscore\tok\n007\tm\tnone\t"Say ""a;b"",\nthen stop."\t.5\t1\n7\tm\tNA\tCafé\tNaN\t0',
    ],
    ids=["clean", "windows", "header", "empty rows", "semicolons", "tabs"],
)
def test_every_form_of_a_table_gives_the_same_samples(study, text):
    write_jsonl(study.path / "rows.jsonl", ROWS)
    parquet.write_table(pyarrow.Table.from_pylist(ROWS), study.path / "rows.parquet")
    (study.path / "rows[1].csv").write_bytes(text.encode())
    expected = imported(study, "rows.jsonl")
    assert [(s.prompt.problem_id, s.prompt.levels, s.imported_values) for s in expected] == [
        ("007", {"style": "none"}, {"score": 0.5, "ok": 1.0}),
        ("7", {"style": "NA"}, {"score": None, "ok": 0.0}),
    ]
    assert imported(study, "rows[1].csv") == imported(study, "rows.parquet") == expected


def test_rows_share_an_observation_only_through_a_prompt(study):
    write_jsonl(study.path / "with.jsonl", [ROWS[0]] * 3)
    write_jsonl(study.path / "without.jsonl", [ROWS[0] | {"prompt": None}] * 3)
    together, apart = imported(study, "with.jsonl"), imported(study, "without.jsonl")
    assert len({s.prompt.prompt_id for s in together}) == 1
    assert [s.sample for s in together] == [0, 1, 2]
    assert len({s.prompt.prompt_id for s in apart}) == 3


def test_problem_files_of_every_kind(tmp_path):
    rows = [adding_problem(n) for n in range(3)]
    lines = write_jsonl(tmp_path / "p.jsonl", rows).read_text()
    (tmp_path / "p.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (tmp_path / "windows.jsonl").write_text("\ufeff" + lines.replace("\n", "\r\n\r\n"))
    (tmp_path / "p.json").write_text(json.dumps(rows, indent=1))
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "p.parquet")
    first, *others = [load_problems(ProblemSource(source=path), 0) for path in tmp_path.iterdir()]
    assert list(first.chosen) == ["add/0", "add/1", "add/2"]
    assert others == [first] * 4


def test_apps_folders_are_named_by_their_path(tmp_path):
    cases = {
        "train/0001": {"inputs": [["1", "2"]], "outputs": ["3\n"]},
        "test/0001": {"inputs": [[{"1": 2}]], "outputs": [3], "fn_name": "f"},
        "test/0002": None,
    }
    for name, its_cases in cases.items():
        (folder := tmp_path / name).mkdir(parents=True)
        (folder / "question.txt").write_text("Add them.")
        (folder / "metadata.json").write_text('{"difficulty": "easy"}')
        if its_cases:
            (folder / "input_output.json").write_text(json.dumps(its_cases))
    problems = load_problems(ProblemSource(source=tmp_path, where={"difficulty": "easy"}), 0).chosen
    assert {key: problem.tests for key, problem in problems.items()} == {
        "test/0001": (CallTest([{1: 2}], 3),),
        "test/0002": (),
        "train/0001": (StdinTest(b"1\n2", b"3\n"),),
    }


def test_where_takes_a_value_however_the_records_spell_it(tmp_path):
    fields = [("easy", 800), ("Easy ", 800.0), ("EASY", "800"), ("easy", 900), (None, 800), ("hard", 800)]  # fmt: skip
    rows = [adding_problem(n) | {"level": a, "rating": b} for n, (a, b) in enumerate(fields)]
    path = write_jsonl(tmp_path / "p.jsonl", rows)

    def chosen(**where):
        return list(load_problems(ProblemSource(source=path, where=where), 0).chosen)

    assert chosen(level="Easy", rating=800) == ["add/0", "add/1", "add/2"]
    for slip in ("hrad", "None"):
        with pytest.raises(UserError, match=f"no problem has level = '{slip}'"):
            chosen(level=["easy", slip])


def test_a_larger_limit_keeps_the_problems_of_a_smaller_one(tmp_path):
    path = write_jsonl(tmp_path / "p.jsonl", map(adding_problem, range(50)))
    small, large, other = (
        set(load_problems(ProblemSource(source=path, limit=limit), seed).chosen)
        for limit, seed in [(5, 0), (20, 0), (5, 1)]
    )
    assert (len(small), len(large)) == (5, 20)
    assert small < large
    assert small != other


@needs_shared
@pytest.mark.parametrize(
    ("source", "count", "call_based"),
    [("apps-folders", 11, 2), ("apps-rows/mini_val", 150, 12), ("apps-rows/apps_10.jsonl", 10, 0),
     ("apps-rows/filtered_apps_introductory.json", 4, 0)],
)  # fmt: skip
def test_real_apps_files(source, count, call_based):
    problems = load_problems(ProblemSource(source=SHARED / "data/problems" / source), 0).chosen
    assert len(problems) == count
    assert sum(bool(problem.entry_point) for problem in problems.values()) == call_based


def levels_of(study, text):
    study.write(text + model_sections("http://127.0.0.1:9/v1"), n_problems=1)
    return {f.name: list(f.levels)[1:] for f in load_study(study.path).factors}


def test_the_default_design_has_the_papers_twelve_intentions(study):
    assert levels_of(study, "") == {
        "rephrased": ["yes"],
        "length": ["long", "short"],
        **{name: ["yes"] for name in ("formal", "fluent", "technical", "logical")},
        "role": ["student", "programmer", "competitor"],
        "scenario": ["clearer", "improve", "specify"],
    }


def test_intentions_can_be_switched_on_and_added(study):
    text = '[design]\nintentions = ["easy", "role=teacher", "role=student"]\n'
    text += '[factors.tone]\nkind = "intention"\nlevels.rude = "Be rude."\n'
    assert levels_of(study, text) == {
        "rephrased": ["yes"], "easy": ["yes"], "role": ["teacher", "student"], "tone": ["rude"],
    }  # fmt: skip


def test_init_writes_a_study_that_only_lacks_a_models_name(tmp_path, capsys):
    folder = tmp_path / "new" / "study"
    assert main(["init", str(folder)]) == 0
    assert main(["plan", str(folder)]) == 2
    assert "`model` is empty" in capsys.readouterr().err

    path = folder / "study.toml"
    path.write_text(named := path.read_text().replace('model = ""', 'model = "some-model"'))
    assert main(["plan", str(folder), "--format", "json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["calls"] for row in rows] == [90 * 11, 90 * 12 * 3]
    assert main(["init", str(folder)]) == 2
    assert path.read_text() == named
    assert not (folder / "warehouse.duckdb").exists()
