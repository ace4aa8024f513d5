"""Trials and confirmations, through the real sandbox, dbt and a scripted server.

Each dbt build costs seconds, so the tests are one story about one study, and run in order.
"""

import json
import pickle
import re
import shutil

import duckdb
import pytest

from ingest.experiment.trial_plan import FIRST_SAMPLE
from ingest.pools import Pools
from ingest.study.loading import load_study
from promptcause.cli import main
from promptcause.workflows.confirmation import confirm, preview_confirmation
from promptcause.workflows.freshness import is_up_to_date, key_of_inputs
from promptcause.workflows.optimize import optimize
from promptcause.workflows.run import run_study
from promptcause.workflows.trial_bench import Bench
from promptcause.workflows.trial_costs import DownloadNeededError
from promptcause.workflows.trial_writer import load_problems_to_try
from promptcause.workflows.trials import preview_trial, run_trial
from tests.support.server import ScriptedServer, able_model, completion, model_sections, prompt_of
from tests.support.studies import StudyFolder
from warehouse.draft import Draft
from warehouse.errors import StoppedError, UserError
from warehouse.locks import writer_lock
from warehouse.progress import Progress

pytestmark = pytest.mark.xdist_group("confirmation")

HELD_OUT = 25
CALLS_PER_PROBLEM = 1 + 3  # The two rephrased arms differ only in their template.
PRICED = "max_tokens = 50\nusd_per_million = { input = 1, output = 2 }\n"
DESIGN = """
[design]
intentions = ["length=short", "formal"]
prompts_per_problem = 8
samples = 1
[factors.style]
kind = "template"
levels.careful = { system = "Be careful.\\n\\nVery.", template = "{prompt}\\nThink first." }
"""
RANDOMISED = ("marts.observations", "marts.programs", "results.effects", "results.edges")
ARMS = "select arm, confirmed, effect from results.recommendations where metric = 'solved' order by rowid"


def script(body):
    """Only `formal` gets a problem solved, and `careful` then adds the rest of them."""
    if body["model"] == "rephraser":
        return able_model(body)
    prompt = prompt_of(body)
    number = int(re.search(r"plus (\d+)", prompt)[1])
    is_right = "Kept formal" in prompt and (number % 5 < 3 or "Think first" in prompt)
    code = f"def add(x):\n    return x + {number if is_right else -1}"
    return completion(f"```python\n{code}\n```")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = StudyFolder(tmp_path_factory.mktemp("tried") / "a user's study")
    with ScriptedServer(script) as study.server:
        study.write(
            DESIGN + model_sections(study.server.url, coder=PRICED, rephraser=PRICED), 2 * HELD_OUT
        )
        assert run_study(study.path) is None
        study.before = randomised(study)
        yield study


@pytest.fixture
def edit(study):
    """Change the study file for one test."""
    path = study.path / "study.toml"
    text = path.read_text()

    def change(replacements):
        changed = text
        for old, new in replacements.items():
            assert old in text
            changed = changed.replace(old, new)
        path.write_text(changed)

    yield change
    path.write_text(text)


def randomised(study):
    return [study.rows(f"from {table} order by all") for table in RANDOMISED]


def is_current(study):
    loaded = load_study(study.path)
    return is_up_to_date(loaded, key_of_inputs(loaded))


def test_a_run_predicts_the_best_wording_and_a_bare_file_gives_its_text(study, tmp_path, capsys):
    assert main(["run", str(study.path)]) == 0
    assert "use formal=yes + style=careful. Predicted" in " ".join(capsys.readouterr().out.split())

    bare = shutil.copy(study.warehouse, tmp_path / "bare.duckdb")
    assert main(["optimize", str(bare), "--metric", "solved", "--format", "json"]) == 0
    original, single, combined = rows = json.loads(capsys.readouterr().out)
    assert [(row["arm"], row["confirmed"], row["effect"]) for row in rows] == study.rows(ARMS)
    assert (original["baseline"], single["levels"]) == (0, {"formal": "yes"})
    assert combined["recommended"] and not combined["confirmed"]
    assert combined["system"] == "Be careful.\n\nVery."
    assert combined["template"] == "{prompt}\nThink first."
    assert combined["instruction"].endswith("Rewrite this description. Use formal language.")

    assert main(["optimize", str(bare), "--metric", "solved"]) == 0
    assert combined["instruction"] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("attempt", "listed"),
    [
        (lambda path: optimize(path, "solvd"), "pass_rate"),
        (lambda path: optimize(path, "solved", guards=["tokens"]), "output_tokens"),
        (lambda path: optimize(path, "solved", model="nobody"), "coder"),
        (lambda path: optimize(path, "mut_sim_b"), "gold_sim_b"),
        (lambda path: confirm(path, "solved", guards=["mut_sim_b"]), "gold_sim_b"),
        (lambda path: run_trial(path, "add/999", prompt="Add."), "add/1"),
        (lambda path: run_trial(path, "add/1", prompt="Add.", model="nobody"), "coder"),
        (lambda path: run_trial(path, "add/1", levels={"tone": "kind"}), "formal"),
        (lambda path: run_trial(path, "add/1", levels={"length": "long"}), "short"),
        (lambda path: run_trial(path, "add/1", prompt=" "), "not empty"),
        (
            lambda path: run_trial(path, "add/1", levels={"formal": "yes", "rephrased": "none"}),
            "leave out `rephrased`",
        ),
    ],
)
def test_bad_input_is_refused_with_the_valid_choices(study, attempt, listed):
    with pytest.raises(UserError) as refusal:
        attempt(study.path)
    assert listed in refusal.value.fix


def test_nothing_is_spent_beside_a_writer_on_a_changed_study_or_before_a_download(study, edit):
    asked = len(study.server.requests)
    with writer_lock(study.path):
        with pytest.raises(StoppedError, match="already running"):
            confirm(study.path, "solved")
        with pytest.raises(StoppedError, match="already running"):
            run_trial(study.path, "add/1", levels={"formal": "yes"})
    edit({"Be careful": "Be bold"})
    with pytest.raises(UserError, match="changed since its last run"):
        confirm(study.path, "solved")
    local = '[[models]]\nname = "local"\nprovider = "huggingface"\nmodel = "nobody/nothing"\n'
    edit({"[problems]": f"{local}[problems]"})
    with pytest.raises(DownloadNeededError) as refusal:
        run_trial(study.path, "add/1", prompt="Add.")
    assert pickle.loads(pickle.dumps(refusal.value)).models == ["nobody/nothing"]
    assert len(study.server.requests) == asked


def test_a_pasted_prompt_is_sent_as_it_is_and_measured_beside_the_original(study):
    prompt = "Kept formal. Write add(x), which is x plus 1. {prompt} 'é'"
    assert preview_trial(study.path, "add/1", prompt=prompt).calls == 2
    asked = len(study.server.requests)
    changes, programs = run_trial(study.path, "add/1", prompt=prompt)

    assert [{"role": "user", "content": prompt}] in [r["messages"] for r in study.server.requests]
    assert len(study.server.requests) == asked + 2
    by_metric = {change.metric: change[2:] for change in changes}
    assert by_metric["solved"] == (0, 1, 1)
    assert by_metric["cost_usd"] == pytest.approx((200e-6, 200e-6, 0))
    assert by_metric["gold_sim_b"][2] > 0 and by_metric["semgrep_count"] == (0, 0, 0)
    assert [(each.arm, each.sample, each.passed, each.outcomes) for each in programs] == [
        ("original", 0, False, ["wrong"] * 4),
        ("trial", 0, True, ["pass"] * 4),
    ]
    assert preview_trial(study.path, "add/1", prompt=prompt).calls == 0
    assert randomised(study) == study.before and is_current(study)


def test_whatif_frames_a_bare_statement_and_runs_it_beside_the_prediction(study, tmp_path, capsys):
    def solved(text, *options):
        (tmp_path / "new.txt").write_text(text)
        asked = ["--prompt", str(tmp_path / "new.txt"), "--problem", "add/1", "--format", "json"]
        assert main(["whatif", str(study.path), *asked, *options]) == 0
        return next(row for row in json.loads(capsys.readouterr().out) if row["metric"] == "solved")

    statement = study.value("select statement from marts.problems where problem_id = 'add/1'")
    assert solved(statement)["ci_high"] == 0
    reworded = statement.replace("Return", "Version 1. Kept formal. Return")
    row = solved(reworded, "--run")
    assert prompt_of(study.server.requests[-1]) == f"Complete this Python function.\n\n{reworded}"
    assert (row["original"], row["outcome"], row["observed_change"]) == (0, 1, 1)
    # Here the levels fix every feature, so the study knows nothing about other wordings.
    assert row["change"] is None and row["note"].startswith("cannot predict")


def test_check_gates_a_level_and_refuses_old_or_partial_results(study, edit, tmp_path, capsys):
    def check(target, options):
        status = main(["check", str(target), "--margin", "0.01", *options.split()])
        return status, " ".join(capsys.readouterr())

    careful = "--factor style --level careful --metric"
    bare = shutil.copy(study.warehouse, tmp_path / "bare.duckdb")
    for target, options, status, said in (
        (study.path, f"{careful} solved", 0, "better"),
        (shutil.copytree(study.path, tmp_path / "moved"), f"{careful} solved", 0, "better"),
        (bare, f"{careful} run_err_rate --margin 0.1", 0, "no worse"),
        (bare, f"{careful} syn_err", 1, "inconclusive for coder"),
        (bare, f"{careful} syn_err --fail-on worse", 0, "inconclusive"),
        (bare, f"{careful} solvd", 2, "did you mean `solved`"),
        (bare, f"{careful} solved --margin 5", 2, "two percentage points"),
        (bare, "--factor style --level none --metric solved", 2, "use one of: careful"),
    ):
        found, printed = check(target, options)
        assert (found, said in printed) == (status, True), printed
    with duckdb.connect(bare) as db:
        db.execute("delete from marts.programs where problem_id = 'add/1'")
    assert "unfinished" in check(bare, f"{careful} solved")[1]
    edit({"Think first": "Hurry"})
    assert "stale" in check(study.path, f"{careful} solved")[1]


def test_a_confirmation_keeps_to_the_cap_and_then_stands_for_nothing(study, edit):
    spent = study.value("select sum(spend_usd) from marts.runs")
    assert spent == pytest.approx(len(study.server.requests) * 200e-6)
    assert preview_confirmation(study.path, "solved").calls == HELD_OUT * CALLS_PER_PROBLEM
    edit({"[problems]": f"[budget]\nmax_usd = {spent + 0.01}\n[problems]"})
    with pytest.raises(StoppedError, match="spending cap"):
        confirm(study.path, "solved")
    assert spent < study.value("select sum(spend_usd) from marts.runs") <= spent + 0.01
    assert not any(row.confirmed for row in optimize(study.path, "solved"))


def test_it_resumes_with_fresh_replies_on_held_out_problems_and_pays_for_none_twice(study):
    original, single, combined = confirm(study.path, "solved", guards=["output_tokens"])

    held_out = study.rows("select distinct problem_id from marts.trials where purpose != 'trial'")
    easy = sum(int(key.removeprefix("add/")) % 5 < 3 for (key,) in held_out)
    assert len(held_out) == HELD_OUT
    assert (original.baseline, single.effect, combined.effect) == pytest.approx(
        (0, easy / HELD_OUT, 1)
    )
    assert combined.recommended and "Measured" in combined.sentence
    assert combined.predicted_effect is not None
    assert study.rows(ARMS) == [(r.arm, True, r.effect) for r in (original, single, combined)]

    assert set(study.server.times_asked().values()) == {1}
    fresh = f"select count(*) from raw.replies where sample = {FIRST_SAMPLE['confirmation']}"
    assert study.value(fresh) == HELD_OUT * CALLS_PER_PROBLEM
    assert preview_confirmation(study.path, "solved").calls == 0
    assert randomised(study) == study.before


def test_it_outlasts_a_run_with_more_samples_and_is_measured_again_at_new_prices(study, edit):
    confirmed, asked = study.rows(ARMS), len(study.server.requests)
    edit({"samples = 1": "samples = 2", "output = 2": "output = 4"})
    assert run_study(study.path, pilot=2, until="grade") is None

    # Every second sample of the pilot is new, and the confirmation needed no reply.
    second_samples = "select count(distinct request) from marts.programs where sample = 1"
    assert len(study.server.requests) - asked == study.value(second_samples) > 0
    assert [(r.arm, r.confirmed, r.effect) for r in optimize(study.path, "solved")] == confirmed
    costs = "select distinct metrics['cost_usd'] from marts.trials where purpose = 'confirmation'"
    assert study.value(costs) == pytest.approx(300e-6)


@pytest.mark.parametrize(
    ("change", "arms_left"),
    [
        ({"samples = 1": "samples = 9"}, 3),
        ({"Be careful": "Be bold"}, 2),
        ({'model = "rephraser"': 'model = "another"'}, 1),
        ({'model = "coder"': 'model = "another"'}, 0),
    ],
)
def test_an_arm_stays_confirmed_only_while_the_study_would_ask_for_its_replies(
    study, edit, tmp_path, change, arms_left
):
    edit(change)
    changed = load_study(study.path)
    shutil.copy(study.warehouse, tmp_path)
    problems = load_problems_to_try(changed)
    with Draft(tmp_path) as draft, Pools(changed.settings, problems.values()) as pools:
        Bench(changed, problems, draft, pools, Progress(), "a run").review_confirmations()
        assert len(draft.db.sql("from raw.current_trials")) == arms_left * HELD_OUT
