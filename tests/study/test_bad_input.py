"""Each fault gives one message with its file, place and fix, status 2, and an untouched folder."""

import json

import pytest

from promptcause.cli import main
from tests.support.studies import adding_problem
from warehouse.draft import Draft

PROBLEMS = '[problems]\nsource = "p.jsonl"\n'
MODEL = (
    '[[models]]\nname = "m"\nprovider = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:9/v1"\n'
)
STUDY = f"{PROBLEMS}[design]\nintentions = []\n{MODEL}"
IMPORT = (
    f'{PROBLEMS}[[imports]]\npath = "i.csv"\nfactors = {{ style = "old" }}\nmetrics = ["score"]\n'
)
HEADER = "problem_id,model,style,score\n"
ROW = "add/1,m,old,1\n"
GOOD_PROBLEM = json.dumps(adding_problem(1)) + "\n"


@pytest.fixture
def refusal(study, capsys):
    with Draft(study.path) as draft:
        draft.publish(lambda: None)

    def message(text, problems=GOOD_PROBLEM, table=HEADER + ROW):
        for name, content in {"study.toml": text, "p.jsonl": problems, "i.csv": table}.items():
            (study.path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        before = {path: path.read_bytes() for path in study.path.iterdir()}
        assert main(["run", str(study.path)]) == 2
        assert {path: path.read_bytes() for path in study.path.iterdir()} == before
        output, errors = capsys.readouterr()
        assert output == ""
        assert [errors.count(part) for part in ("Error: ", "  Where: ", "  Next:  ")] == [1, 1, 1]
        return errors

    return message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (STUDY + "max_token = 5", ["study.toml, key models[1].max_token", "did you mean `max_tokens`"]),
        (STUDY + "[desing]", ["key desing", "did you mean `design`"]),
        (STUDY + "usd_per_million = { inptu = 1, output = 1 }", ["did you mean `input`"]),
        (STUDY + '[factors.s]\nkind = "template"\nlevels.a = { sytem = "x" }', ["levels.a.sytem", "`system`"]),
        (STUDY + 'max_tokens = "5"', ["models[1].max_tokens", "a whole number"]),
        (STUDY + "concurrency = 0", ["greater than or equal to 1"]),
        (STUDY + "oops", ["not valid TOML"]),
        (STUDY + "a = “b”\n", ["study.toml, line 10", "straight quotes"]),
        (STUDY.encode("utf-16"), ["study.toml", "UTF-8"]),
        (STUDY.replace("[[models]]", "[models]"), ["key models", "[[like_this]]"]),
        (STUDY.replace('"openai"', '"opnai"'), ["models[1].provider", "'openai'"]),
        (STUDY.replace("p.jsonl", "q.jsonl"), ["problems.source", "q.jsonl does not exist"]),
        (STUDY.replace("[]", '["lenght"]'), ["design.intentions", "did you mean `length`"]),
        (STUDY.replace("[]", '["length"]'), ["add [rephraser]"]),
        (STUDY.replace("http://127.0.0.1:9", "https://models.invalid"), ["budget.max_usd"]),
        (STUDY.replace("http://127.0.0.1:9", "https://models.invalid") + "[budget]\nmax_usd = 1", ["usd_per_million"]),
        (STUDY.replace("http://", ""), ["models[1].base_url", "not an address"]),
        (STUDY + MODEL, ["two models are named 'm'"]),
        (STUDY + MODEL.replace('name = "m"', 'name = "n"').replace(":9", ":10"), ["share their replies", "revision"]),
        (STUDY + "params = { n = 3 }", ["`n` is set by promptcause"]),
        (STUDY + "context_tokens = 9", ["means nothing to the provider openai"]),
        (STUDY + '[factors.s]\nkind = "template"\nlevels.a = "no task"', ["{prompt}"]),
        (STUDY + '[factors.s]\nkind = "template"\nreference = "b"\nlevels.a = "x {prompt}"', ["factors.s.reference"]),
        (STUDY + '[factors.Solved]\nkind = "template"\nlevels.a = "x {prompt}"', ["'solved' is a metric"]),
        (STUDY + '[grading]\npython = "p.jsonl"', ["grading.python"]),
        (STUDY + '[grading]\nsandbox = "off"\npreload = ["no_such_package"]', ["grading.preload", "no_such_package"]),
        (STUDY.replace('l"\n', 'l"\nwhere = { difficulty = "easy" }\n', 1), ["problems.where.difficulty"]),
        (IMPORT.replace('["score"]', '["t_word"]'), ["imports[1].metrics", "a built-in feature"]),
        (IMPORT + 'lower_is_better = ["cost"]', ["lower_is_better", "'cost'"]),
        (IMPORT.replace("score", "solved") + 'lower_is_better = ["solved"]', ["lower is not better"]),
        (IMPORT + IMPORT.removeprefix(PROBLEMS), ["imported twice"]),
        (PROBLEMS, ["nothing to study"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)  # fmt: skip
def test_study_file(refusal, text, expected):
    message = refusal(text)
    assert [part for part in expected if part not in message] == []


@pytest.mark.parametrize(
    "text",
    [
        STUDY + 'api_key = "sk-made-up"',
        STUDY + 'api_key_env = "sk-made-up"',
        STUDY.replace("http://", "http://me:sk-made-up@"),
    ],
)
def test_a_key_in_the_study_file_is_refused_and_not_repeated(refusal, text):
    assert "made-up" not in refusal(text)


def test_a_built_in_metric_on_another_scale(refusal):
    table = HEADER.replace("score", "pass_rate") + "add/1,m,old,85\n"
    assert "from 0 to 1" in refusal(IMPORT.replace("score", "pass_rate"), table=table)


def apps_row(cases):
    return json.dumps({"problem_id": 7, "question": "?", "input_output": cases})


@pytest.mark.parametrize(
    ("problems", "expected"),
    [
        (GOOD_PROBLEM + '\n{"task_id": ', ["p.jsonl, line 3", "not valid JSON"]),
        (GOOD_PROBLEM * 2, ["p.jsonl, line 2", "already used", "line 1"]),
        (GOOD_PROBLEM.replace("entry_point", "entry"), ["line 1", "HumanEval", "`entry_point`"]),
        (GOOD_PROBLEM.replace("def check", "def chek"), ["line 1 (problem add/1)", "no `check`"]),
        (GOOD_PROBLEM.replace("def check", "def check("), ["`test` is not valid Python"]),
        (json.dumps(adding_problem(1) | {"prompt": 5}), ["`prompt`"]),
        (apps_row("{"), ["(problem 7)", "`input_output` is not valid JSON"]),
        (apps_row({"inputs": ["1"], "outputs": []}), ["same length"]),
        (apps_row({"inputs": ["1"], "outputs": [1], "fn_name": "f"}), ["list of arguments"]),
        ("[1]", ["not a JSON object"]),
        ("\n", ["no problems here"]),
        (b"\xff\xfe{", ["p.jsonl", "UTF-8"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_problem_file(refusal, problems, expected):
    message = refusal(STUDY, problems=problems)
    assert [part for part in expected if part not in message] == []


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (HEADER.replace("model", "modle") + ROW, ["i.csv", "no column `model`", "modle"]),
        (HEADER + ROW + "add/2,m,old,1\n", ["i.csv, row 3", "'add/2' is not in [problems]"]),
        (HEADER + ROW + "add/1,,old,1\n", ["row 3", "`model` is empty"]),
        (HEADER + ROW + "add/1,m,old,good\n", ["row 3", "`score`", "'good'"]),
        (HEADER + ROW + "add/1,m,old,inf\n", ["row 3", "`score`"]),
        (HEADER + ROW + "add/1,m,old,1,extra\n", ["i.csv", "Line: 3"]),
        (HEADER + ROW + "add/1,m\n", ["i.csv", "Line: 3"]),
        (HEADER + 'add/1,m,old,"1,234"\n', ["decimals or thousands"]),
        (HEADER + ROW.replace("old", "new"), ["column style", "'old' never occurs", "new"]),
        (HEADER.replace("\n", ",Score\n") + ROW.replace("\n", ",0\n"), ["same name"]),
        ("prompt,sample," + HEADER + f"Add.,0,{ROW}" * 2, ["row 3", "already at", "row 2"]),
        (HEADER, ["no rows"]),
        ("", ["no rows"]),
        (HEADER.encode() + b"add/1,m\xe9,old,1\n", ["UTF-8"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_import(refusal, table, expected):
    message = refusal(IMPORT, table=table)
    assert [part for part in expected if part not in message] == []
