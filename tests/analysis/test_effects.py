from dataclasses import astuple, replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.effects import estimate_effects
from analysis.simulation import MODEL, simulate
from tests.support.studies import SHARED, needs_shared

STUDIES = SHARED / "data" / "studies"
TONES = {"tone": ["plain", "kind"]}


def test_matches_pyfixest(marts, simulated):
    import pyfixest

    study = simulated(n_problems=40, prompts_per_problem=14, heterogeneity=0.5, n_metrics=1)
    frame = study.frame
    frame.loc[np.random.default_rng(0).random(len(frame)) < 0.1, "metric_0"] = np.nan
    study.fill(marts)
    marts.analyse()

    ours = marts.rows("effects")
    terms = {f"{e['factor']}_{e['level']}": frame[e["factor"]] == e["level"] for e in ours}
    data = frame.assign(**terms).astype(dict.fromkeys([*terms, "is_combination"], float)).dropna()
    formula = f"metric_0 ~ {' + '.join(terms)} + is_combination | problem_id"
    theirs = pyfixest.feols(formula, data, vcov={"CRV1": "problem_id"}).tidy()
    for effect, term in zip(ours, terms, strict=True):
        expected = theirs.loc[term]
        assert effect["effect"] == pytest.approx(expected["Estimate"], rel=1e-6)
        assert effect["std_error"] == pytest.approx(expected["Std. Error"], rel=1e-6)
        width = effect["ci_high"] - effect["ci_low"]
        assert 0.95 < width / (expected["97.5%"] - expected["2.5%"]) < 1.1


def test_intervals_match_bell_and_mccaffrey_written_out(marts, simulated):
    study = simulated(n_problems=25, heterogeneity=0.5, n_metrics=1, missing_share=0.1)
    study.fill(marts)
    marts.analyse()
    ours, frame = marts.rows("effects"), study.frame.dropna()
    terms = [frame[e["factor"]] == e["level"] for e in ours]
    problems = pd.get_dummies(frame.problem_id).to_numpy(float)
    design = np.column_stack([*terms, frame.is_combination, problems])
    weights = np.linalg.pinv(design)
    leftover = np.eye(len(frame)) - design @ weights
    values, vectors = np.linalg.eigh(leftover * (problems @ problems.T))
    stretch = vectors * np.where(values > 1e-8, values, np.inf) ** -0.5 @ vectors.T
    assert sum(effect["ci_low"] is not None for effect in ours) > 10
    for effect, row in zip(ours, weights, strict=False):
        if effect["ci_low"] is not None:
            by_problem = leftover @ (problems * (stretch @ row)[:, None])
            spectrum = np.linalg.eigvalsh(by_problem.T @ by_problem)
            t = stats.t.ppf(0.975, spectrum.sum() ** 2 / (spectrum**2).sum())
            margin = t * np.linalg.norm(frame.metric_0 @ by_problem)
            assert effect["ci_high"] - effect["effect"] == pytest.approx(margin)


def test_copying_every_row_leaves_the_intervals_unchanged():
    study = simulate(np.random.default_rng(0), n_problems=40).study
    rows = study.models[MODEL]
    copied = replace(study, models={MODEL: rows.where(np.arange(len(rows)).repeat(10))})
    for once, tenfold in zip(estimate_effects(study), estimate_effects(copied), strict=True):
        assert astuple(tenfold.interval) == pytest.approx(astuple(once.interval))


@needs_shared
@pytest.mark.parametrize("reference", ["original", "level1"])
def test_matches_published_taskeval_effects(marts, reference):
    frame = duckdb.execute(
        """select problem_id, model, detail, md5(problem_id || detail || prompt) as prompt_id,
            avg(published_pass::double) as published_pass
        from read_parquet(?) group by all""",
        [str(STUDIES / "taskeval.parquet")],
    ).df()
    levels = [reference, *sorted(set(frame.detail) - {reference})]
    marts.fill(frame, {"detail": levels}, ["published_pass"], randomised=False)
    marts.analyse()

    expected = pd.read_csv(STUDIES / "taskeval_effects.csv").query("reference == @reference")
    assert len(expected) >= 8
    for row in expected.itertuples():
        effect = marts.row("effects", f"model = '{row.model}' and level = '{row.level}'")
        assert effect["effect"] == pytest.approx(row.effect, abs=0.001)
        assert effect["std_error"] == pytest.approx(row.std_error, rel=0.03)


def test_what_combinations_share_is_not_credited_to_rephrasing(marts, simulated):
    simulated(strength=0.0, combination_shift=3.0).fill(marts)
    marts.analyse()
    assert len(marts.rows("effects", "q_value >= 0.05")) == 39


def test_a_lone_intention_is_compared_with_the_plain_rephrasing(marts):
    frame = pd.DataFrame(
        {
            "problem_id": np.repeat(range(5), 3),
            "rephrased": ["none", "yes", "yes"] * 5,
            "formal": ["none", "none", "yes"] * 5,
            "is_combination": [False, False, True] * 5,
            "score": [0, 1, 4] * 5,
        }
    )
    marts.fill(frame, {"rephrased": ["none", "yes"], "formal": ["none", "yes"]}, ["score"])
    marts.analyse()
    assert [effect["effect"] for effect in marts.rows("effects")] == pytest.approx([3, 1])


def test_q_values_span_all_models_and_no_factor_rides_on_the_others(marts, simulated):
    study = simulated(n_problems=30, strength=0.3)
    other = simulated(seed=1, n_problems=30, strength=0.0).frame
    study.frame = pd.concat([study.frame.assign(model="a"), other.assign(model="b")])
    study.fill(marts)
    marts.analyse()
    effects = pd.DataFrame(marts.rows("effects"))
    overall = stats.false_discovery_control(effects.p_value)
    alone = effects.groupby("factor").p_value.transform(
        lambda p: min(stats.false_discovery_control(p))
    )
    assert effects.q_value.to_numpy() == pytest.approx(np.maximum(overall, alone))
    assert (alone > overall).any() and (alone < overall).any()


def _flatten_most_problems(frame):
    frame.loc[frame.problem_id >= 19, "score"] = 0.1


def _make_the_level_rare(frame):
    frame.loc[frame.problem_id >= 3, "tone"] = frame.tone.replace("kind", "rude")


def _make_the_reference_rare(frame):
    frame.loc[frame.problem_id >= 3, "tone"] = frame.tone.replace("plain", "rude")


def _keep_one_problem(frame):
    frame.loc[frame.problem_id > 0, "score"] = np.nan


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (_flatten_most_problems, "varies in only 19"),
        (_make_the_level_rare, "compared on only 3"),
        (_make_the_reference_rare, "compared on only 3"),
        (_keep_one_problem, "compared on only 1"),
    ],
)
def test_thin_evidence_gives_an_estimate_but_no_interval(marts, pairs, change, reason):
    change(pairs)
    marts.fill(pairs, {"tone": ["plain", "kind", "rude"]}, ["score"])
    marts.analyse()
    effect = marts.row("effects", "level = 'kind'")
    assert effect["effect"] is not None
    assert {effect[c] for c in ("std_error", "ci_low", "ci_high", "p_value", "q_value")} == {None}
    assert reason in effect["note"]
    assert reason in marts.row("checks", "name = 'intervals' and not passed")["detail"]


def test_no_interval_when_one_problem_has_most_of_the_rows(marts, pairs):
    frame = pd.concat([pairs, *[pairs[pairs.problem_id == 0]] * 100])
    marts.fill(frame, TONES, ["score"])
    marts.analyse()
    assert "a few problems" in marts.row("effects", "ci_low is null")["note"]


def test_unidentified_levels_get_no_number_and_do_not_disturb_the_rest(marts, pairs):
    second_half = np.arange(len(pairs)) % 4 > 1
    frame = pairs.assign(
        twin_a=np.where(second_half, "on", "off"),
        twin_b=np.where(second_half, "on", "off"),
        by_problem=np.where(pairs.problem_id % 2, "on", "off"),
        unseen="off",
        elsewhere=None,
        no_reference="on",
        score=pairs.score + 10 * second_half,
    )
    reasons = {
        "twin_a": "cannot be told apart",
        "twin_b": "cannot be told apart",
        "by_problem": "no problem has both",
        "unseen": "the level was never measured",
        "elsewhere": "the level was never measured",
        "no_reference": "the reference level was never measured",
    }
    marts.fill(frame, TONES | {factor: ["off", "on"] for factor in reasons}, ["score"])
    marts.analyse()
    for factor, reason in reasons.items():
        assert reason in marts.row("effects", f"factor = '{factor}' and effect is null")["note"]
    tone = marts.row("effects", "factor = 'tone'")
    assert tone["ci_low"] < 1 < tone["ci_high"] < 1.3
    assert marts.edges() == {("tone=kind", "score")}


def test_rows_from_a_source_without_the_factor_are_not_its_reference(marts, pairs):
    other_source = pairs.assign(tone=None, score=100.0)
    marts.fill(pd.concat([pairs, other_source]), TONES, ["score"])
    marts.analyse()
    means = pairs.groupby("tone").score.mean()
    assert marts.row("effects")["effect"] == pytest.approx(means["kind"] - means["plain"])


def test_a_perfect_fit_makes_no_finding_of_rounding_error(marts, simulated):
    study = simulated(n_problems=50, n_metrics=1)
    study.frame["metric_0"] = 0.1 * study.frame.problem_id + 0.3 * (study.frame.formal == "yes")
    study.fill(marts)
    marts.analyse()
    assert marts.row("effects", "q_value < 0.05")["factor"] == "formal"
    idle = marts.row("effects", "factor = 'rephrased'")
    assert idle["effect"] == 0
    assert pd.isna(idle["ci_low"])  # An interval of no width would claim an exact zero.
