import re
from unittest.mock import Mock

import duckdb
import pytest

from promptcause.cli import main
from warehouse import dbt, dbt_cache, engine
from warehouse.dbt import build_marts, project_files
from warehouse.draft import Draft

pytestmark = pytest.mark.xdist_group("built_study")

METRICS = "syn_err, black_count, semgrep_count, gold_sim_cb, gold_sim_b, mut_sim_cb, mut_sim_b"


def observed(study, prompt):
    (row,) = study.rows(
        f"select {METRICS} from marts.observations join marts.prompts using (prompt_id) "
        f"where prompt = '{prompt}'"
    )
    return row


def test_copies_of_the_reference_are_clean_and_wholly_similar(built_study):
    assert observed(built_study, "alike") == pytest.approx((0, 0, 0, 1, 1, 1, 1))


def test_an_observation_is_the_mean_of_its_samples(built_study):
    errors, style, security, *similarities = observed(built_study, "mixed")
    assert (errors, style, security) == (0, 1, 0.5)
    assert all(0.5 < each < 1 for each in similarities[:2])
    assert all(0 < each < 0.5 for each in similarities[2:])


def test_one_sample_has_no_mutual_similarity(built_study):
    assert observed(built_study, "alone")[-2:] == (None, None)


def test_broken_code_is_not_clean_and_no_code_is_not_measured(built_study):
    errors, style, security, gold, _, mutual, _ = observed(built_study, "failed")
    assert (errors, style, security, mutual) == (1, None, None, None)
    assert 0 < gold < 1


def test_a_huge_program_costs_only_its_own_metrics(built_study):
    assert observed(built_study, "absurd") == observed(built_study, "alike")
    assert built_study.rows(
        f"select passed, coalesce({METRICS}) from marts.programs "
        "join marts.program_metrics using (program_id) where length(code) > 100000"
    ) == [(False, None)]


def test_a_study_at_rest_holds_nothing_of_dbts(built_study):
    assert {path.suffix for path in built_study.path.iterdir()} == {".toml", ".jsonl", ".duckdb"}


def test_a_corrupted_row_fails_the_build_by_name_and_the_marts_stay(study, capsys):
    with duckdb.connect(study.warehouse) as db:
        db.execute("update raw.style_checks set n_changes = -1 where n_changes > 0")
    assert main(["dbt", str(study.path), "build"]) == 1
    assert "metrics_are_in_range" in capsys.readouterr().err
    assert study.value("select min(black_count) from marts.program_metrics") == 0


def test_the_accounting_tests_notice_a_lost_or_doubled_row(study, capsys):
    with duckdb.connect(study.warehouse) as db:
        db.execute("insert into marts.program_metrics from marts.program_metrics limit 1")
        db.execute("delete from raw.scans where len(findings) > 0")
        db.execute("delete from marts.observations where n_samples = 1")
        db.execute("update marts.program_metrics set mut_sim_b = 100, wrong_rate = 0.5")
    assert main(["dbt", str(study.path), "test", "--select", "test_type:singular"]) == 1
    message = capsys.readouterr().err
    assert set(re.findall(r"(\w+): Got", message)) == {
        "each_sample_has_one_row_of_metrics",
        "every_program_is_measured",
        "metrics_are_in_range",
        "observations_hold_every_sample",
        "outcome_shares_sum_to_one",
    }


def test_another_study_builds_without_parsing_the_project_again(study, built_study):
    with duckdb.connect(study.warehouse) as db:
        db.execute("drop schema marts cascade")
    with Draft(study.path) as draft:
        build_marts(draft)
        assert not list(draft.folder.rglob("partial_parse.msgpack"))
        rebuilt = draft.db.sql("from marts.observations order by all").fetchall()
    assert rebuilt == built_study.rows("from marts.observations order by all")


def test_features_are_the_same_in_batches(study, built_study):
    with duckdb.connect(study.warehouse) as db:
        db.execute("drop table marts.prompt_features")
    selection = ["--select", "prompt_features", "--vars", "bytes_in_a_batch: 10"]
    assert main(["dbt", str(study.path), "run", *selection]) == 0
    query = "from marts.prompt_features order by prompt_id"
    assert study.rows(query) == built_study.rows(query)


def test_our_limit_on_memory_fails_no_build_that_the_machine_has_room_for(study, monkeypatch):
    with Draft(study.path) as draft:
        draft.db.execute("drop table marts.programs")
        monkeypatch.setattr(engine, "_MEGABYTES", 4)
        monkeypatch.setattr(engine, "_MEGABYTES_A_THREAD", 0)
        monkeypatch.setattr(dbt, "_invoke", invoked := Mock(wraps=dbt._invoke))
        dbt.build_models(draft, ["programs"])
        assert invoked.call_count == 2
        monkeypatch.undo()
        assert draft.db.sql("from marts.programs").fetchall()


def test_the_parsed_project_is_not_used_once_edited_or_damaged(tmp_path):
    (model := tmp_path / "model.sql").write_text("select 1")
    before = dbt_cache.cache_file([*project_files(), model])
    model.write_text("select 2")
    assert dbt_cache.cache_file([*project_files(), model]) != before
    assert dbt_cache.load_manifest(model) is None
