"""Choosing and scoring wordings, on studies whose truth is known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.effects import estimate_effects
from analysis.optimise import advice
from analysis.optimise.arms import Optimiser
from analysis.optimise.choosing import Chooser
from analysis.optimise.genetic import evolve
from analysis.optimise.reading import held_out_problems
from analysis.optimise.scoring import predicted_gain
from analysis.optimise.shape import Shape
from analysis.optimise.space import Space
from analysis.simulation import MODEL
from analysis.simulation.gains import SOLVED, WORDINGS, draw_gains_study, draw_response
from analysis.simulation.world import LEVELS
from analysis.study import REPHRASED, Level, Measure
from promptcause.workflows.recommendations import Adviser, write_recommendations

TONES = {"tone": ["plain", "kind"]}
SPACE = Space(LEVELS)
EVERY = np.array(
    [[e.factor == REPHRASED or each.get(e.factor) == e.name for e in LEVELS] for each in WORDINGS]
)


def drawn(seed, best_gain, n_problems, *, through_features=False, **shape):
    rng = np.random.default_rng(seed)
    response = draw_response(rng, best_gain, **shape)
    return response, draw_gains_study(rng, response, n_problems, through_features=through_features)


def compare(study, metric=SOLVED, guards=(), confirmations=None):
    held_out = np.unique(study.models[MODEL].problems)[1::2]
    return Optimiser(study, MODEL, held_out).compare(metric, guards, confirmations or {})


def planted(**metrics):
    """A study in which each metric is a sum of some levels, and noise."""
    _, study = drawn(0, 0, 120)
    rows, rng = study.models[MODEL], np.random.default_rng(1)
    values = {
        name: sum(weight * rows.has(*level.split("=")) for level, weight in weights.items())
        + rng.normal(0, 0.3, len(rows))
        for name, weights in metrics.items()
    }
    measures = [Measure(name, name, "lower" if name == "cost" else "higher") for name in metrics]
    return replace(
        study, features=[], metrics=measures, models={MODEL: replace(rows, values=values)}
    )


def recommendations(marts):
    write_recommendations(marts.db)
    return {row["arm"]: row for row in marts.rows("recommendations")}


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_what_enumeration_does_on_a_rugged_landscape(seed):
    rng = np.random.default_rng(seed)
    response = draw_response(rng, 1, saturation=0.3, n_pairs=12)

    def fitness(bits):
        assert (bits.astype(int) @ SPACE.same_factor).max() <= 1
        assert (bits[:, 0] >= bits[:, 1:].any(axis=1)).all()
        return response.pushes(bits.astype(float)).sum(axis=1) - 9 * ~bits.any(axis=1)

    assert SPACE.named(evolve(SPACE, fitness, rng)) == response.best


def test_the_search_copes_with_forty_intentions():
    weights = np.random.default_rng(0).normal(size=40)
    space = Space([Level(f"factor_{i}", "yes", "none", True) for i in range(40)])
    found = evolve(space, lambda bits: bits @ weights, np.random.default_rng(0))
    assert (found == (weights > 0)).all()


def test_recommendations_get_most_of_the_possible_gain():
    shares = []
    for seed in range(6):
        response, study = drawn(seed, 0.2, 500)
        found = compare(study).recommended
        shares.append(response.gain(found.levels) / response.gain(response.best))
    assert np.mean(shares) > 0.9


def test_with_no_effect_there_is_no_winners_curse():
    found = [compare(drawn(seed, 0, 60)[1]) for seed in range(40)]
    assert sum(each.recommended is each.original for each in found) >= 37
    assert stats.ttest_1samp([each.rivals[1].gain.value for each in found], 0).pvalue > 0.01


def test_features_sharpen_the_surrogate_and_a_bystander_does_not_mislead_it():
    def error(response, study):
        gains = Chooser(study, MODEL).surrogate(SOLVED).gains(EVERY)
        return np.std(gains - response.pushes(EVERY.astype(float)).sum(axis=1))

    cases = [drawn(seed, 0.15, 250, through_features=True) for seed in range(3)]
    without = [error(response, replace(study, features=[])) for response, study in cases]
    assert np.median([error(*case) for case in cases]) < 0.7 * np.median(without)

    # It shares the metric's noise, and `formal` moves it, but it causes nothing.
    study = planted(score={"length=short": 0.5})
    rows = study.models[MODEL]
    noise = rows.values["score"] - 0.5 * rows.has("length", "short")
    bystander = (
        noise + rows.has("formal", "yes") + np.random.default_rng(2).normal(0, 0.1, len(rows))
    )
    rows = replace(rows, values={**rows.values, "bystander": bystander})
    study = replace(study, features=[Measure("bystander", "")], models={MODEL: rows})
    assert compare(study, study.metrics[0]).rivals[0].levels == {"length": "short"}


@pytest.mark.parametrize("shape", [{}, {"saturation": 0.6}, {"n_pairs": 2}])
def test_the_surrogate_bends_only_where_the_truth_does(shape):
    response, study = drawn(3, 0.2, 300, through_features=True, **shape)
    rows = study.models[MODEL]
    causes = rows.values["feature_6"] + rows.values["feature_7"]
    rows = replace(rows, values={SOLVED.name: causes})
    found = (
        Chooser(replace(study, features=[], models={MODEL: rows}), MODEL).surrogate(SOLVED).shape
    )
    assert (found.saturation, set(found.pairs)) == (response.saturation, set(response.pairs))


def test_a_predicted_gain_is_the_experiments_own_estimate():
    _, study = drawn(0, 0.1, 60)
    rows, [rephrased, *_] = study.models[MODEL], estimate_effects(study)
    plain = predicted_gain(SPACE, rows, SOLVED, Shape(), EVERY[0])
    assert plain.value == pytest.approx(rephrased.value)
    assert plain.interval.low == pytest.approx(rephrased.interval.low)

    dummies = np.eye(60)[rows.problems]
    design = np.column_stack([SPACE.bits_of(rows), rows.is_combination, dummies]).astype(float)
    coefficients = np.linalg.lstsq(design, rows.values["solved"])[0]
    expected = coefficients[:13] @ EVERY[500] + coefficients[13]
    assert predicted_gain(SPACE, rows, SOLVED, Shape(), EVERY[500]).value == pytest.approx(expected)


def test_a_predicted_gain_allows_for_interactions_too_weak_to_be_found(monkeypatch):
    """Every pair interacts a little. With noise alone in it, the interval is much too narrow."""
    rows = drawn(0, 0, 60)[1].models[MODEL]
    bits, (first, second) = SPACE.bits_of(rows), SPACE.pairs

    def coverage():
        rng, hits = np.random.default_rng(0), []
        for _ in range(60):
            weights, pairs = rng.normal(size=len(SPACE)), rng.normal(0, 0.4, len(first))
            every = np.vstack([bits, string := EVERY[rng.integers(1, len(EVERY))]])
            *means, truth = every @ weights + (every[:, first] & every[:, second]) @ pairs
            noisy = replace(rows, values={"score": means + rng.normal(0, 2, len(rows))})
            found = predicted_gain(SPACE, noisy, Measure("score", ""), Shape(), string).interval
            hits.append(found.low < truth < found.high)
        return np.mean(hits)

    assert coverage() >= 0.9
    monkeypatch.setattr("analysis.optimise.scoring.pair_spread", lambda *_: 0.0)
    assert coverage() < 0.8


def test_a_guard_steers_the_choice_and_stops_what_cannot_avoid_it():
    study = planted(
        score={"length=short": 1, "formal=yes": 0.5},
        cost={"length=short": 1},
        clarity={"rephrased=yes": -1},
    )
    score, cost, clarity = study.metrics
    assert compare(study, score).recommended.levels.items() >= {
        ("length", "short"),
        ("formal", "yes"),
    }
    guarded = compare(study, score, [cost]).recommended.levels
    assert guarded["formal"] == "yes" and guarded.get("length") != "short"
    stopped = compare(study, score, [clarity])
    assert stopped.recommended is stopped.original
    assert {arm.objection for arm in stopped.rivals} == {"the guard clarity is predicted to suffer"}


def test_lower_can_be_better():
    study = planted(cost={"length=short": -1, "length=long": 2})
    found = compare(study, study.metrics[0])
    assert found.rivals[0].levels == {"length": "short"}
    assert found.recommended.gain.value == pytest.approx(-1, abs=0.2)
    assert "That interval is not a measurement" in advice.sentence(found)


def test_a_confirmation_overrules_the_prediction_and_is_a_paired_comparison():
    study = planted(score={"length=short": 1})
    single, combined = compare(study, study.metrics[0]).rivals
    before, after = np.random.default_rng(0).normal(size=(2, 30))
    fresh = {
        frozenset(levels.items()): {str(i): {"score": value} for i, value in enumerate(values)}
        for levels, values in [
            ({}, before),
            (single.levels, after - 2),
            (combined.levels, after - 2),
        ]
    }
    found = compare(study, study.metrics[0], confirmations=fresh)
    arm, expected = found.rivals[0], stats.ttest_rel(after - 2, before).confidence_interval()
    assert found.recommended is found.original and found.baseline == pytest.approx(before.mean())
    assert arm.is_confirmed and arm.predicted == single.gain.value
    assert arm.objection == "it does worse"
    assert (arm.gain.interval.low, arm.gain.interval.high) == pytest.approx(tuple(expected))


def test_held_out_problems_set_the_score_and_have_no_say_in_the_choice(marts):
    frame = pd.DataFrame({"problem_id": np.repeat(range(80), 3), "tone": [*"abc"] * 80})
    frame["score"] = np.random.default_rng(0).normal(0, 0.1, 240) + (frame.tone == "b")
    marts.fill(frame, {"tone": [*"abc"]}, ["score"])
    assert recommendations(marts)["single"]["recommended"]
    marts.db.execute(
        "update marts.observations set score = score + if(tone = 'c', 50, -3 * (tone = 'b')::int) where problem_id in ?",
        [list(held_out_problems(marts.db))],
    )
    arms = recommendations(marts)
    assert json.loads(arms["single"]["levels"]) == {"tone": "b"}
    assert arms["single"]["effect"] == pytest.approx(-2, abs=0.1)
    assert arms["single"]["n_problems"] == 40 and arms["original"]["recommended"]


def test_an_imported_factor_is_advised_on_with_its_caveat(marts, pairs):
    marts.fill(pairs, TONES, ["score"], randomised=False)
    arms = recommendations(marts)
    assert [arm for arm, row in arms.items() if row["recommended"]] == ["single"]
    assert "use tone=kind" in arms["single"]["sentence"]
    assert "not randomised" in arms["single"]["sentence"]


@pytest.mark.parametrize("n_problems", [1, 2, 19])
def test_too_few_problems_recommend_nothing_new(marts, pairs, n_problems):
    marts.fill(pairs[pairs.problem_id < n_problems], TONES, ["score"])
    arms = recommendations(marts)
    assert len(arms) == 3
    assert arms["original"]["recommended"] and arms["single"]["ci_low"] is None
    assert "keep tone=plain." in arms["original"]["sentence"]


def test_the_advice_opens_on_the_metric_that_was_listed_first(marts, pairs):
    marts.fill(pairs.assign(cost=-pairs.score), TONES, ["score", "cost"])
    write_recommendations(marts.db)
    first = "select metric from results.recommendations order by rowid"
    assert marts.db.sql(first).fetchall()[0] == ("score",)


def test_a_lone_alternative_gets_the_whole_experiments_estimate(marts, pairs):
    marts.fill(pairs[pairs.problem_id < 30], TONES, ["score"])
    marts.analyse()
    single, effect = recommendations(marts)["single"], marts.row("effects")
    numbers = ("effect", "ci_low", "ci_high", "n_problems")
    assert [single[name] for name in numbers] == pytest.approx([effect[name] for name in numbers])
    assert "use tone=kind. Measured on 30 problems" in single["sentence"]


def test_a_lone_alternatives_guard_is_judged_by_its_own_interval(marts):
    """Were the rows independent, `mixed` would be shown to fall. `rare` falls in too few to tell."""
    problems, is_kind = np.arange(600) // 20, np.arange(600) % 2
    frame = pd.DataFrame({"problem_id": problems, "tone": TONES["tone"] * 300})
    frame["score"] = is_kind + np.random.default_rng(0).normal(size=600)
    frame["mixed"] = is_kind * np.where(problems % 2, 4, -5.5)
    frame["rare"] = -is_kind * (problems < 15)
    marts.fill(frame, TONES, ["score", "mixed", "rare"])
    adviser = Adviser(marts.db)
    objections = [adviser.compare("m", "score", [g]).rivals[0].objection for g in ("mixed", "rare")]
    assert objections == [None, "the guard rare seems to suffer"]


def test_half_of_the_problems_do_not_seem_to_deny_what_all_of_them_show(marts):
    frame = pd.DataFrame({"problem_id": np.repeat(range(30), 3), "tone": [*"abc"] * 30})
    frame["score"] = np.random.default_rng(0).normal(0, 0.1, 90) + (frame.tone == "b")
    marts.fill(frame, {"tone": [*"abc"]}, ["score"], randomised=False)
    marts.analyse()
    arms = recommendations(marts)
    assert "takes 20" in arms["single"]["note"] and "held out" in arms["single"]["note"]
    assert "do show a gain for tone=b: see the findings" in arms["original"]["sentence"]


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_a_metric_that_never_varies_or_is_never_measured_is_no_fault(marts, pairs, score):
    marts.fill(pairs.assign(score=score), TONES, ["score"])
    recommended = [arm for arm, row in recommendations(marts).items() if row["recommended"]]
    assert recommended == ["original"] * (score == 0)


def test_levels_that_never_met_are_not_combined(marts, pairs):
    other = pairs[:80].assign(
        size=pairs.tone[:80].map({"plain": "small", "kind": "big"}), tone=None
    )
    marts.fill(pd.concat([pairs, other]), TONES | {"size": ["small", "big"]}, ["score"])
    assert json.loads(recommendations(marts)["combined"]["levels"]) == {"tone": "kind"}


def test_a_metric_that_only_the_original_has_recommends_nothing_new(marts, pairs):
    pairs = pairs.assign(other=pairs.score, score=pairs.score.where(pairs.tone == "plain"))
    marts.fill(pairs, TONES, ["score", "other"])
    write_recommendations(marts.db)
    row = marts.row("recommendations", "metric = 'score' and recommended")
    assert row["arm"] == "original" and "cannot tell" in row["sentence"]


def test_a_wording_that_only_loses_its_worst_programs_is_not_recommended(marts, pairs):
    luck = np.random.default_rng(0).normal(size=len(pairs))
    survivors = np.where((pairs.tone == "kind") & (luck < 0), np.nan, luck)
    marts.fill(pairs.assign(score=survivors, other=luck), TONES, ["score", "other"])
    write_recommendations(marts.db)
    single = marts.row("recommendations", "metric = 'score' and arm = 'single'")
    assert single["ci_low"] > 0 and not single["recommended"]
    assert "tone=kind also changes how often" in single["note"]


def test_a_gain_without_spread_is_not_spelt_to_nine_decimals(marts, pairs):
    marts.fill(pairs.assign(score=pairs.tone == "kind"), TONES, ["score"])
    assert (
        "is +1.000 (95% interval +1.000 to +1.000)" in recommendations(marts)["single"]["sentence"]
    )


def test_a_loss_without_an_interval_does_not_sound_promising(marts, pairs):
    few = pairs[pairs.problem_id < 12]
    marts.fill(few.assign(score=-few.score), TONES, ["score"])
    sentence = recommendations(marts)["original"]["sentence"]
    assert "gains nothing" in sentence and "Its raw change is -" in sentence
