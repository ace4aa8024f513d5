import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from analysis import cores, results, run
from analysis import marts as inputs
from analysis.graph import learn
from analysis.graph import tables as graph_tables
from warehouse.errors import StoppedError

TABLES = [table.removeprefix("results.") for table in (*results.TABLES, *graph_tables.TABLES)]
TONES = {"tone": ["plain", "kind"]}


def snapshot(marts):
    return {table: marts.rows(table) for table in TABLES}


@pytest.fixture
def learned(monkeypatch):
    spy = Mock(wraps=run.learn_graph)
    monkeypatch.setattr(run, "learn_graph", spy)
    return spy


@pytest.mark.parametrize("discovery", ["search", "dibs"])
def test_results_do_not_depend_on_the_order_of_rows(marts, simulated, discovery):
    simulated(n_problems=40).fill(marts)
    marts.analyse(discovery)
    before = snapshot(marts)
    for table in (*inputs.GRAPH_TABLES, *inputs.OTHER_TABLES):
        marts.db.execute(f"create or replace table {table} as from {table} t order by hash(t)")
    marts.db.execute("delete from meta.stages")
    marts.analyse(discovery)
    assert before["edges"] and snapshot(marts) == before


def test_results_do_not_depend_on_the_number_of_cores(marts, simulated, monkeypatch):
    study = simulated(n_problems=30)
    study.frame = pd.concat(
        [study.frame.assign(model=name, prompt_id=range(len(study.frame))) for name in "ab"]
    )
    study.fill(marts)
    monkeypatch.setattr(learn, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(learn, "_RESAMPLES", 5)
    monkeypatch.setattr(cores, "_start", started := Mock(wraps=cores._start))
    found = []
    for count in (1, 2):
        monkeypatch.setattr(cores, "usable_cores", Mock(return_value=count))
        marts.db.execute("delete from meta.stages")
        marts.analyse()
        found.append(snapshot(marts))
    assert started.call_count == 2
    assert found[0]["edges"] and found[0] == found[1]


def test_a_worker_that_dies_stops_the_run_with_a_reason(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    with pytest.raises(StoppedError, match="died"), cores.in_processes() as spread:
        list(spread(os._exit, [1]))


@pytest.mark.parametrize(
    ("change", "relearns"),
    [
        ("select 1", False),
        ("update marts.programs set sample = 1", False),
        ("drop table results.effects", False),
        ("drop table results.graph_fit", False),
        ("delete from results.findings", False),
        ("drop table results.nodes", True),
        ("update results.edges set weight = 0", True),
        ("update marts.dictionary set description = 'new'", True),
    ],
)
def test_only_what_changed_is_rebuilt(marts, pairs, learned, change, relearns):
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute("create table results.mine as select 1 as kept")
    marts.analyse()
    before = snapshot(marts)
    marts.db.execute(change).fetchall()
    marts.analyse()
    assert learned.call_count == 1 + relearns
    assert snapshot(marts) == before
    assert marts.row("mine") == {"kept": 1}


def test_new_data_or_a_new_seed_relearns_the_graph(marts, pairs, learned):
    marts.fill(pairs, TONES, ["score"])
    marts.analyse()
    marts.db.execute("update marts.observations set score = -score")
    marts.analyse()
    assert marts.row("edges")["weight"] < 0
    marts.analyse(seed=1)
    assert learned.call_count == 3


def test_an_empty_study_has_typed_tables_and_the_reason(marts, pairs):
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute("delete from marts.observations; delete from marts.programs")
    marts.analyse()
    assert [marts.rows(table) for table in ("effects", "edges", "nodes", "findings")] == [[]] * 4
    assert marts.db.table("results.edges").types[:5] == ["VARCHAR"] * 3 + ["DOUBLE"] * 2
    assert marts.row("checks", "not passed")["name"] == "enough_problems"


@pytest.mark.parametrize(
    "change",
    [
        "delete from marts.observations",
        "delete from marts.factors",
        "delete from marts.dictionary",
        "update marts.observations set score = null",
        "update marts.observations set score = 'infinity'",
        "update marts.observations set score = 0",
        "update marts.observations set tone = null",
        "update marts.observations set problem_id = prompt_id",
    ],
)
def test_a_study_with_nothing_to_compare_says_so(marts, pairs, change):
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute(change)
    marts.analyse()
    [sentence] = marts.sentences()
    assert sentence.startswith("Nothing can be said")
    assert marts.rows("effects", "ci_low is not null or note is null") == []
    assert marts.row("checks", "name = 'graph' and not passed")["detail"].startswith("Skipped")


def test_a_study_without_factors_still_links_features_to_metrics(marts, pairs):
    words = pairs.score + np.random.default_rng(1).normal(size=len(pairs))
    marts.fill(pairs.assign(words=words), {}, ["score"], ["words"])
    marts.analyse()
    assert marts.edges() == {("words", "score")}


def test_names_may_hold_any_characters(marts, pairs):
    factor, level, metric, model = 'the "tone"?', "l'été = {0}", "pass % $1; --", "o'model"
    frame = pairs.replace({"kind": level}).rename(columns={"tone": factor, "score": metric})
    marts.fill(frame.assign(model=model), {factor: ["plain", level]}, [metric])
    marts.analyse()
    assert marts.row("effects", "q_value < 0.05")["model"] == model
    assert marts.edges() == {(f"{factor}={level}", metric)}


def test_a_study_without_features_loads_no_heavy_library(marts, pairs, tmp_path):
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute(f"attach '{tmp_path}/w.db'; copy from database memory to w; detach w")
    script = f"""import sys, duckdb, analysis.run as stage
db = duckdb.connect('{tmp_path}/w.db')
stage.analyse(db, stage.Progress(), discovery='dibs', seed=0)
assert db.sql('from results.edges').fetchall()
assert not {{'jax', 'econml', 'sklearn'}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
