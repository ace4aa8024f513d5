"""Files that the tools themselves wrote, and the manual's comparison of two runs."""

import re

import numpy as np
import pytest
from scipy import stats

from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from promptcause.workflows.export import export_study
from tests.support.studies import ROOT, SHARED, needs_shared, write_jsonl

DATA = SHARED / "data"
HUMANEVAL = f'[problems]\nsource = "{DATA}/problems/humaneval/HumanEval.jsonl.gz"'
MODEL = 'model = "m"'
REPLIES = f'{MODEL}\nmetrics = ["is_solved"]\ncolumns.response = "responses"'
RUNS = [f"Gemini-{style}-Human-Python3-0-1.jsonl" for style in ("Direct", "CoT")]


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "keys", "count", "metric", "total"),
    [
        ("logs/evalplus/ChatGPT*-1.jsonl", MODEL, 164, None, None),
        ("logs/evalplus/ChatGPT*results.json", MODEL, 164, "plus_pass", 106),
        ("logs/evalplus/rd*samples.jsonl", MODEL, 164, None, None),
        ("logs/evalplus/rd*results.json", MODEL, 164, "plus_pass", 89),
        ("logs/inspect/log_streaming.eval", "", 4, "match", 3),
        ("logs/inspect/2025*.eval", "", 10, "output_tokens", 20),
        ("logs/inspect/data_arc_sonnet.json", "", 5, "choice", 5),
        ("logs/promptfoo/promptfoo-results.json", "", 3, "success", 2),
        ("logs/promptfoo/output.json", "", 8, "output_tokens", 541),
        ("logs/lm-eval/samples_humaneval*", MODEL, 3, "pass@1", 0),
        ("logs/lm-eval/samples_math*", "", 10, "exact_match", 0),
        ("replies/ChatGPT*", REPLIES, 164, "is_solved", 113),
        ("replies/GPT4*", REPLIES, 164, "is_solved", 146),
        ("replies/Gemini-CoT*", REPLIES, 164, "is_solved", 109),
        ("replies/Gemini-Direct*", REPLIES, 164, "is_solved", 106),
    ],
)
def test_a_real_file_gives_its_records_and_its_tools_total(
    importer, pattern, keys, count, metric, total
):
    (path,) = DATA.glob(pattern)
    samples = importer.add(path, None, keys).load("" if metric else HUMANEVAL).samples
    assert len(samples) == count
    if metric:
        assert sum(sample.imported_values[metric] for sample in samples) == total
    if "ChatGPT*results" not in pattern:
        assert all(s.response and not s.response.startswith("attachment:") for s in samples)


@needs_shared
def test_a_real_summary_is_refused(importer):
    (path,) = DATA.glob("logs/lm-eval/results*")
    assert "no sample's result" in importer.add(path, None).refusal()


def manuals_comparison():
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs" / "imports.md").read_text())
    (example,) = [each for each in examples if RUNS[0] in each]
    return example


@needs_shared
def test_the_manuals_comparison_loads_the_real_runs(study):
    for name in RUNS:
        (study.path / name).symlink_to(DATA / "replies" / name)
    found = load_inputs(load_study(study.write(manuals_comparison()).path)).imported
    solved = [s.prompt.levels["style"] for s in found.samples if s.imported_values["is_solved"]]
    assert (solved.count("direct"), solved.count("cot")) == (106, 109)
    assert found.factors["style"].reference == "direct"


def test_the_manuals_comparison_is_a_paired_t_test_and_survives_export(study):
    solved = np.random.default_rng(0).random((2, 60, 2)) < [[[0.4]], [[0.7]]]
    for name, run in zip(RUNS, solved.tolist(), strict=True):
        rows = [
            {"task_id": n, "is_solved": each, "pass@1,a.b": n, "response": ["a", "b"], "finish_reason": "length" if n < 6 else "stop"}
            for n, each in enumerate(run)
        ]  # fmt: skip
        if name == RUNS[1]:  # Scores alone.
            rows = [{k: v for k, v in row.items() if k != "response"} for row in rows]
        write_jsonl(study.path / name, rows)
    study.write(manuals_comparison().replace('"is_solved"', '"is_solved", "pass@1,a.b"'))
    told = study.call("run")

    expected = stats.ttest_rel(*solved.mean(axis=2)[::-1])
    effect = study.rows(
        "select effect, ci_low, ci_high from results.effects where metric = 'is_solved'"
    )
    assert effect == [
        pytest.approx((solved[1].mean() - solved[0].mean(), *expected.confidence_interval()))
    ]
    assert f"Read {RUNS[0]} as a table. Samples: 120." in " ".join(told.stderr.split())
    assert "12 of 120 replies were cut off" in " ".join(told.stdout.split())
    assert "ungraded_programs" not in told.stdout

    section = export_study(study.warehouse, study.path / "all.csv")
    again = list(load_inputs(load_study(study.write(section).path)).imported.samples)
    kept = study.rows("select program_id, finish_reason from marts.programs")
    assert sorted((s.program_id, s.imported_finish_reason) for s in again) == sorted(kept)
    assert {sample.missing_reason for sample in again} == {None, "no_response"}
