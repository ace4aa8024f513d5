"""Input past a limit is refused with its place, and input at the limit is read."""

import gzip
import json
import re
import zipfile

import pyarrow
import pytest
from pyarrow import parquet

from dashboard.word_diff import word_diff
from ingest import limits
from ingest.experiment.rephrasing import ProtectedText
from ingest.extraction.answer import extract_code
from ingest.inputs import load_inputs
from ingest.limits import DIGITS, NESTING, PROMPT, REPLY, TEXT, Limit
from ingest.parsing.parser import _paragraphs
from ingest.problems.problem import Problem
from ingest.prose import Part
from ingest.providers.base import PromptTooLongError
from ingest.study.loading import load_study
from promptcause.cli import main
from tests.support.problems import JS_RECORD, problem_of
from tests.support.studies import ROOT, adding_problem
from warehouse.errors import UserError

MODEL = '[design]\nintentions = []\n[[models]]\nname = "m"\nprovider = "vllm"\nmodel = "m"\n'
TEMPLATE = '[factors.f]\nkind = "template"\n'
LONG = "a" * (PROMPT.most + 1)
HUMANEVAL = adding_problem(1)
MBPP = {"task_id": 1, "text": "Add.", "test_list": ["assert add(1) == 2"]}
APPS = {"problem_id": 1, "question": "Add.", "input_output": {"inputs": ["1"], "outputs": ["2"]}}
CONTEST = {"name": "a", "description": "Add.", "public_tests": {"input": ["1"], "output": ["2"]}}
PLUS = HUMANEVAL | {"base_input": [[1]], "plus_input": []}
ROW = {"problem_id": "add/1", "model": "m", "response": "pass"}
LOG = {"eval": {"task": "t", "model": "m"}}
SAMPLE = {"id": "add/1", "epoch": 1, "input": "Add."}


def nested(depth, opening="[", closing="]"):
    return opening * depth + "0" + closing * depth


def check_of(expected):
    return {"test": f"def check(f):\n    assert f({expected}) == {expected}"}


def calling(argument):
    return APPS | {"input_output": f'{{"fn_name": "f", "inputs": [[{argument}]], "outputs": [1]}}'}


@pytest.fixture
def load(tmp_path):
    def inputs(files, *, more=MODEL, source="p.jsonl"):
        study = f'[problems]\nsource = "{source}"\n{more}'
        for name, content in {"study.toml": study, "p.jsonl": HUMANEVAL, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content) if isinstance(content, dict) else content
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_inputs(load_study(tmp_path))

    return inputs


@pytest.fixture
def lowered(monkeypatch):
    """Reaching the largest limits would take gigabytes."""

    def lower(limit, most):
        monkeypatch.setitem(vars(limit), "most", most)
        return limit

    return lower


def refused(limit, place):
    return pytest.raises(UserError, match=rf"limit of {limit}\.\n  Where: .*{re.escape(place)}")


def importing(name):
    return f'[[imports]]\npath = "{name}"\n'


def test_a_long_row_of_a_csv_file_is_refused_as_such(load, lowered):
    rows = f"problem_id,model,response\nadd/1,m,pass\nadd/1,m,{'a' * 2000}\n"
    with refused(lowered(limits.CSV_ROW, 1000), "i.csv, row 3"):
        load({"i.csv": rows}, more=importing("i.csv"))


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text()
    stated = dict(re.findall(r"(?m)^\| `([A-Z_]+)` \| ([^|]+) \|", page))
    assert stated == {name: str(x) for name, x in vars(limits).items() if isinstance(x, Limit)}


@pytest.mark.parametrize(
    ("limit", "record"),
    [
        (PROMPT, HUMANEVAL | {"prompt": LONG}),
        (PROMPT, JS_RECORD | {"prompt": LONG}),
        (PROMPT, MBPP | {"text": LONG}),
        (PROMPT, APPS | {"question": LONG[9:], "starter_code": "def add(x):"}),
        (PROMPT, CONTEST | {"description": LONG}),
        (NESTING, HUMANEVAL | check_of(nested(NESTING.most))),
        (NESTING, HUMANEVAL | check_of("-" * 9000 + "1")),
        (NESTING, HUMANEVAL | check_of("1+" * 9000 + "1")),
        (NESTING, HUMANEVAL | {"prompt": f"N = {'1+' * 900}1\ndef add(x):"}),
        (NESTING, MBPP | {"test_list": [f"assert add(1) == {'1+' * 900}1"]}),
        (NESTING, JS_RECORD | {"test": f"console.assert({nested(2000)})"}),
        (NESTING, PLUS | {"plus_input": json.loads(nested(NESTING.most))}),
        (NESTING, calling(nested(NESTING.most))),
        (NESTING, calling(nested(50_000))),
        (NESTING, f'{{"ignored": {nested(50_000)}}}'),
        (DIGITS, calling("7" * (DIGITS.most + 1))),
    ],
    ids=lambda value: value.unit if isinstance(value, Limit) else "",
)
def test_a_problem_past_a_limit(load, limit, record):
    with refused(limit, "p.jsonl, line 1"):
        load({"p.jsonl": record})


def test_a_problem_at_the_limits_is_read_and_graded(load, grade):
    digits = "7" * 5000  # Python's own limit is 4,300.
    deepest = nested(NESTING.most - 6, "{1: ", "}")
    records = [
        json.dumps(HUMANEVAL | check_of(deepest) | {"entry_point": "f", "prompt": LONG[1:]}),
        json.dumps(calling(nested(NESTING.most - 3))),
        json.dumps(APPS | {"problem_id": 2}).replace('"2"', digits),
    ]
    literal, call, number = load({"p.jsonl": "\n".join(records)}).problems.values()
    assert [grade(each, "def f(x): return x")[0].outcome for each in (literal, call)] == [
        *("pass", "wrong"),
    ]
    assert number.tests[0].expected == digits.encode()


@pytest.mark.parametrize("record", [APPS, CONTEST, calling(1), PLUS])
def test_a_test_past_a_limit(load, lowered, record):
    with refused(lowered(limits.TEST_INPUT, 0), "p.jsonl, line 1 (problem"):
        load({"p.jsonl": record})


def test_an_output_that_no_program_may_print(load):
    tests = {"input": ["1"], "output": ["2" * (limits.TEST_OUTPUT.most + 1)]}
    with refused(limits.TEST_OUTPUT, "(problem a)"):
        load({"p.jsonl": CONTEST | {"public_tests": tests}})


def test_half_a_character_is_replaced_wherever_a_problem_has_it(load):
    half = {"problem_id": "\ud800", "difficulty": "\ud800", "solutions": ["#\ud800"]}
    (problem,) = load({"p.jsonl": APPS | half}).problems.values()
    assert (problem.problem_id, problem.difficulty, problem.references) == ("?", "?", ("#?",))


def test_an_id_saved_with_a_decimal_point_is_the_same_id(load):
    assert list(load({"p.jsonl": APPS | {"problem_id": 12.0}}).problems) == ["12"]


@pytest.mark.parametrize(
    ("limit", "files", "place"),
    [
        (NESTING, {"t/" * (NESTING.most + 2) + "p.jsonl": APPS}, "t/t/t"),
        (PROMPT, {"t/prompt.md": LONG, "t/test_it.py": ""}, "prompt.md"),
        (PROMPT, {"t/question.txt": LONG}, "(problem t)"),
        (NESTING, {"t/question.txt": "Add.", "t/metadata.json": nested(5000)}, "t"),
        (NESTING, {"t/prompt.md": "Add.", "t/test_it.py": nested(150)}, "(problem t)"),
        (limits.TASK_FILES, {"t/prompt.md": "Add."} | {f"t/test_{n}.py": "" for n in range(501)}, "(problem t)"),
    ],
    ids=range(6),
)  # fmt: skip
def test_a_folder_past_a_limit(load, limit, files, place):
    with refused(limit, place):
        load(files, source="t")


@pytest.mark.parametrize(
    ("limit", "more", "place"),
    [
        (TEXT, "#" * TEXT.most, "study.toml"),
        (NESTING, f"params = {{ a = {nested(NESTING.most)} }}", "study.toml"),
        (NESTING, f"params = {nested(5000, '{ a = ', '}')}", "study.toml"),
        (NESTING, "a." * 200_000 + "a = 1", "study.toml"),
        (NESTING, "[" + '"a" . ' * 200_000 + "a]", "study.toml"),
        (DIGITS, "max_tokens = " + "7" * (DIGITS.most + 1), "study.toml"),
        (PROMPT, f'{TEMPLATE}levels.a = {{ system = "{LONG}" }}', "key factors.f.levels.a.system"),
        (PROMPT, TEMPLATE + 'levels.a = { system_file = "long.txt" }', "long.txt"),
        (PROMPT, TEMPLATE + 'levels.a = { template_file = "long.txt" }', "long.txt"),
        (PROMPT, f'{TEMPLATE}levels.a = "{"{prompt}" * 5000}"', "key factors.f"),
        (NESTING, '[metrics]\nsemgrep_rules = ["deep.yml"]', "deep.yml"),
    ],
    ids=range(11),
)
def test_a_study_past_a_limit(load, limit, more, place):
    with refused(limit, place):
        load({"long.txt": LONG, "deep.yml": f"message: {nested(50_000)}"}, more=MODEL + more)


@pytest.mark.parametrize(
    ("limit", "name"), [(limits.WHOLE_FILE, "i.json"), (limits.FILE, "i.jsonl"), (limits.FILE, "i.parquet")]
)  # fmt: skip
def test_a_file_past_a_limit_is_not_read(load, tmp_path, limit, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit.most + 1)  # It takes no room on disk.
    with refused(limit, name):
        load({}, more=importing(name))


def test_a_line_and_a_row_past_the_limit(load, lowered, tmp_path):
    row = ROW | {"response": "a" * 2000}
    parquet.write_table(pyarrow.Table.from_pylist([ROW, row]), tmp_path / "i.parquet")
    for name in ("i.jsonl", "i.parquet"):
        with refused(lowered(limits.RECORD, 2000), name):
            load({"i.jsonl": row}, more=importing(name))


def archive(path, sample):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("header.json", json.dumps(LOG))
        file.writestr("samples/1.json", sample)


def test_an_archive_may_expand_far_only_while_it_is_small(load, lowered, tmp_path):
    padding = " " * 2_000_000
    archive(tmp_path / "i.eval", json.dumps(SAMPLE) + padding)
    files = {"i.jsonl.gz": gzip.compress((json.dumps(ROW) + padding).encode())}
    for name in ("i.eval", "i.jsonl.gz"):
        lowered(limits.RECORD, 3_000_000)
        assert len(list(load(files, more=importing(name)).imported.samples)) == 1
        lowered(limits.RECORD, 1_000_000)
        with refused(limits.EXPANSION, name):
            load(files, more=importing(name))


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        (PROMPT, "i.jsonl", ROW | {"prompt": LONG}),
        (PROMPT, "i.csv", f"problem_id,model,response,prompt\nadd/1,m,pass,{LONG}"),
        (PROMPT, "i.json", LOG | {"samples": [SAMPLE | {"input": LONG}]}),
        (PROMPT, "i.jsonl", {"prompt": {"raw": LONG}, "success": True, "provider": {"id": "m"}, "vars": {"task_id": "add/1"}}),
        (PROMPT, "i.jsonl", {"doc_id": 0, "doc": {"task_id": "add/1"}, "resps": [], "arguments": [[LONG]], "acc": 1}),
        (NESTING, "i.jsonl", ROW | {"ignored": json.loads(nested(NESTING.most))}),
        (NESTING, "i.json", nested(50_000)),
        (NESTING, "i.eval", nested(50_000)),
    ],
    ids=range(8),
)  # fmt: skip
def test_an_import_past_a_limit(load, tmp_path, limit, name, content):
    files = {name: content}
    if name == "i.eval":
        archive(tmp_path / name, files.pop(name))
    with refused(limit, name):
        load(files, more=importing(name) + 'model = "m"')


def test_a_reply_that_promptfoo_kept_as_nested_json_is_imported_as_text(load):
    reply = nested(5 * NESTING.most)
    result = {"prompt": {"raw": "Add."}, "success": True, "provider": {"id": "m"}}
    result |= {"vars": {"task_id": "add/1"}, "response": {"output": json.loads(reply)}}
    (sample,) = load({"i.jsonl": result}, more=importing("i.jsonl")).imported.samples
    assert sample.response == reply


def test_a_prompt_file_past_the_limit(tmp_path, capsys):
    (tmp_path / "new.txt").write_text(LONG)
    assert main(["whatif", str(tmp_path), "--prompt", str(tmp_path / "new.txt")]) == 2
    assert f"limit of {PROMPT}" in capsys.readouterr().err


@pytest.mark.parametrize("record", [HUMANEVAL, JS_RECORD])
def test_reasoning_does_not_count_towards_the_limit_on_a_reply(record):
    problem = problem_of(record)
    answer = f"\n```\n{problem.references[0]}```\n"
    code = extract_code(answer, problem)
    assert code
    assert extract_code(f"<think>{'a' * 2 * REPLY.most}</think>{answer}", problem) == code
    assert extract_code(answer.rjust(REPLY.most, "a"), problem) == code
    assert extract_code(answer.rjust(REPLY.most + 1, "a"), problem) is None


def test_fences_nested_a_thousand_deep():
    reply = "".join(f"{'`' * width}md\n" for width in range(1100, 3, -1))
    assert extract_code(reply, problem_of(JS_RECORD)) is None


def test_a_rephrasing_past_the_limit():
    with pytest.raises(PromptTooLongError):
        ProtectedText(Problem("p", "Add them.", after="a")).statement_from(LONG[1:])


def test_a_run_of_punctuation_reaches_the_parser_in_short_words():
    pieces = _paragraphs([Part("Add " + "([" * 20_000, is_prose=True)])
    words = [word for piece in pieces for word in piece.split()]
    assert ("".join(words), max(map(len, words))) == ("Add" + "([" * 20_000, 300)


def test_long_prompts_are_compared_from_both_ends():
    words = "a " * 6000
    assert word_diff(f"{words}b c {words}", f"{words}d {words}") == (
        f"{words}<del>b c</del> {words}",
        f"{words}<ins>d</ins> {words}",
    )
