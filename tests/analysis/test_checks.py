import pytest


@pytest.fixture
def study(marts, simulated):
    simulated(n_problems=30, n_features=2, n_metrics=1, strength=0.0).fill(marts)
    return marts


def failed(marts):
    marts.analyse()
    return {check["name"]: check["detail"] for check in marts.rows("checks", "not passed")}


def test_a_sound_study_passes_every_check(study):
    assert failed(study) == {}
    assert {"design_balance", "graph", "difficulty"} < {row["name"] for row in study.rows("checks")}


@pytest.mark.parametrize(("words", "passed"), [(-5, True), (0, False), (5, False)])
def test_short_must_really_shorten(marts, simulated, words, passed):
    study = simulated(n_problems=30, strength=0.0)
    length = study.frame.length
    study.frame["t_word"] = study.frame.feature_0 + length.map(
        {"none": 0, "long": 8, "short": words}
    )
    study.features = ["t_word"]
    study.fill(marts)
    assert set(failed(marts)) == (set() if passed else {"short_is_shorter"})
    assert "more words" in marts.row("checks", "name = 'long_is_longer'")["detail"]


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("finish_reason = 'length'", "truncated_replies"),
        ("finish_reason = 'content_filter', ungraded_reason = 'filtered'", "filtered_replies"),
        ("finish_reason = null, ungraded_reason = 'no_reply'", "missing_replies"),
        ("finish_reason = null, ungraded_reason = 'prompt_too_long'", "missing_replies"),
        ("ungraded_reason = 'not_graded_yet'", "ungraded_programs"),
    ],
)
def test_losses_at_one_level_fail_though_few_overall(study, fault, name):
    study.db.execute(f"""update marts.programs set {fault} where prompt_id in (
        select prompt_id from marts.observations where length = 'long' order by all limit 12)""")
    [(found, detail)] = failed(study).items()
    assert found == name
    assert detail.startswith("12 of 360") and "length=long" in detail


def test_imported_measurements_are_not_missing_replies(study):
    study.db.execute(
        "update marts.programs set finish_reason = null, ungraded_reason = 'no_response'"
    )
    assert failed(study) == {}
    assert study.rows("checks", "name like '%replies'") == []


def test_failed_rephrasings_are_counted_by_level(study):
    study.db.execute("""insert into marts.missing_prompts by name
        select '0' as problem_id, 'empty' as reason, 'short' as length from range(20)""")
    detail = failed(study)["failed_rephrasings"]
    assert detail.startswith("20 of 350") and "length=short" in detail and "empty (20)" in detail


def test_failing_references_are_listed(study):
    study.db.execute("insert into marts.problems values ('apps/7', null, 3, 'reference_fails')")
    assert "apps/7" in failed(study)["references_pass"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("metric_0 = null where length = 'long' and prompt_id::int % 5 > 0", "levels of length"),
        ("formal = fluent", "fluent goes with formal"),
    ],
)
def test_imbalance_is_named(study, change, fault):
    study.db.execute(f"update marts.observations set {change}")
    assert fault in failed(study)["design_balance"]


def test_too_few_problems_skip_the_graph_with_the_reason(study):
    study.db.execute("delete from marts.observations where problem_id::int >= 10")
    checks = failed(study)
    assert set(checks) == {"enough_problems", "intervals", "graph"}
    assert "has 10" in checks["graph"]
    assert study.edges() == set()
