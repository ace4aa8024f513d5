from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.bends import bends_of
from analysis.effects import estimate_effects
from analysis.estimates import Estimate
from analysis.feature_effects import FeatureEffect, allowing_for_choice, double_ml
from analysis.graph.prepare import prepare
from analysis.mediation import Explainer
from analysis.simulation import MODEL, simulate
from analysis.study import Measure
from analysis.within import draw_folds

TONES = {"tone": ["plain", "kind"]}
FEATURES = ["words", "clauses", "commas"]


def chain(n_problems=200):
    """Tone adds 1 to words, and words add to clauses. Each adds to the score, as does tone."""
    rng, size = np.random.default_rng(0), n_problems * 8
    frame = pd.DataFrame(
        {"problem_id": np.arange(size) // 8, "tone": ["plain", "kind"] * (size // 2)}
    )
    kind, difficulty = frame.tone == "kind", 3 * rng.normal(size=n_problems)[frame.problem_id]
    frame["words"] = kind + difficulty + rng.normal(size=size)
    frame["clauses"] = frame.words + rng.normal(size=size)
    frame["commas"] = 2 * kind + rng.normal(size=size)
    frame["score"] = 0.4 * frame.words + frame.clauses + 0.7 * kind + rng.normal(size=size)
    frame["score"] -= 5 * difficulty
    return frame


def test_a_chain_is_counted_once_and_the_rest_is_unexplained(marts):
    marts.fill(chain(), TONES, ["score"], FEATURES)
    marts.analyse()
    first, second = (marts.row("mediators", f"rank = {rank}") for rank in (1, 2))
    rest = marts.row("explanations")
    assert [first["feature"], second["feature"]] == ["clauses", "words"]
    assert len(marts.rows("mediators")) == 2
    for row, truth in ((first, 1.0), (second, 0.4), (rest, 0.7)):
        assert truth - 0.3 < row["ci_low"] < truth < row["ci_high"] < truth + 0.3
    total = first["effect"] + second["effect"] + rest["unexplained"]
    assert total == pytest.approx(marts.row("effects")["effect"])
    told = marts.row("findings")["explanation"]
    assert told.startswith('A likely reason: it raises the prompt\'s "clauses"')
    assert "The features leave +0." in told and "not an experiment" in told
    assert marts.row("checks", "name = 'readable_explanations'")["passed"]


def test_with_few_problems_it_is_exploratory(marts):
    marts.fill(chain(60), TONES, ["score"], FEATURES)
    marts.analyse()
    for table in ("mediators", "explanations", "feature_effects"):
        assert {row["exploratory"] for row in marts.rows(table)} == {True}
    assert marts.row("findings")["explanation"].startswith("A lead to explore")


def test_an_effect_that_only_just_reached_the_graph_gets_a_wider_interval():
    """A true effect of 2.5 standard errors passes the bar only with luck, which inflates it."""
    study = simulate(np.random.default_rng(0), n_problems=40, n_proxies=12).study
    data, errors = prepare(MODEL, study).data, np.full(40, 40**-0.5)
    drawn = np.random.default_rng(0).normal(2.5, 1, 5000)
    chosen = [Estimate(z, errors, 39) for z in drawn if z**2 / (1 + z**2 / 40) > data.threshold]
    assert np.mean([each.interval().low < 2.5 for each in chosen]) < 0.7
    widened = [allowing_for_choice(each, 1, data).interval() for each in chosen]
    assert np.mean([0 < each.low < 2.5 for each in widened]) > 0.95
    assert allowing_for_choice(strong := Estimate(20.0, errors, 39), 1, data) is strong


def test_without_a_finding_nothing_is_explained(marts):
    frame = chain()
    frame["score"] -= 2.1 * (frame.tone == "kind")
    marts.fill(frame, TONES, ["score"], FEATURES)
    marts.analyse()
    assert marts.rows("feature_effects")
    assert marts.rows("mediators") == marts.rows("explanations") == []


def test_a_feature_that_only_tracks_the_level_gets_no_credit(marts):
    frame = chain()
    frame["commas"] += 4 * (frame.tone == "kind")
    frame["score"] = (frame.tone == "kind") + np.random.default_rng(1).normal(size=len(frame))
    marts.fill(frame, TONES, ["score"], FEATURES)
    marts.analyse()
    assert {source for source, target in marts.edges() if target == "score"} == {"tone=kind"}
    lead = marts.row("mediators", "feature = 'commas'")
    assert lead["exploratory"] and lead["ci_low"] < 0 < lead["ci_high"]
    assert not marts.row("feature_effects", "feature = 'commas'")["in_graph"]
    assert marts.row("findings")["explanation"].startswith("Why it happens is not known")


def test_a_template_is_not_explained(marts):
    marts.fill(chain(), TONES, ["score"], FEATURES)
    marts.db.execute("update marts.factors set kind = 'template'")
    marts.analyse()
    assert marts.edges() == {("tone=kind", "score")} and marts.rows("mediators") == []
    assert "template" in marts.row("explanations")["note"]


def test_an_imported_template_is_not_explained_either(marts):
    frame = chain()
    frame["t_word"] = 20 + frame.problem_id + 8 * (frame.tone == "kind")
    marts.fill(frame, TONES, ["score"], [*FEATURES, "t_word"], randomised=False)
    marts.analyse()
    assert marts.edges() == {("tone=kind", "score")} and marts.rows("mediators") == []


def test_explanations_that_rest_on_grammar_bring_a_warning(marts):
    marts.fill(chain(), TONES, ["score"], FEATURES)
    marts.db.execute(
        "update marts.dictionary set label = 'variety of determiners' where name = 'clauses'"
    )
    marts.analyse()
    assert "determiners" in marts.row("checks", "not passed")["detail"]
    assert marts.sentences()[-1].startswith("Read the explanations with care")


def test_double_ml_matches_plain_cross_fitting_with_clustered_errors():
    import pyfixest

    study = simulate(np.random.default_rng(0), n_problems=300, heterogeneity=2.0).study
    rows, levels = study.models[MODEL], study.levels
    # With this few values the features get no bends, so that least squares is the same learner.
    coarse = {
        name: np.clip(rows.values[name], -9, 9).round() for name in ("feature_0", "feature_1")
    }
    rows = replace(rows, values=rows.values | coarse)
    [ours] = double_ml(
        rows, levels, "metric_0", ["feature_0"], ["feature_1"], np.random.default_rng(1)
    )

    frame = pd.DataFrame({level.node: rows.has(level.factor, level.name) for level in levels})
    frame = frame.assign(combined=rows.is_combination, y=rows.values["metric_0"], **coarse) * 1.0
    frame -= frame.groupby(rows.problems).transform("mean")
    left = frame[["y", "feature_0"]].copy()
    held, folds = (
        frame.drop(columns=list(left)),
        draw_folds(rows.problems, 5, np.random.default_rng(1)),
    )
    for is_test in (folds == fold for fold in range(5)):
        left[is_test] -= (
            held[is_test].to_numpy()
            @ np.linalg.lstsq(held[~is_test], frame[list(left)][~is_test])[0]
        )
    plain = pyfixest.feols("y ~ feature_0 - 1", left.assign(p=rows.problems), vcov={"CRV1": "p"})
    assert ours.value == pytest.approx(plain.coef().iloc[0], abs=1e-4)
    assert np.linalg.norm(ours.errors) == pytest.approx(plain.se().iloc[0], rel=0.02)


def test_double_ml_removes_a_curved_confounder_and_averages_a_curved_slope(monkeypatch):
    rng = np.random.default_rng(0)
    study = simulate(rng, n_problems=400, strength=0.0).study
    rows = study.models[MODEL]
    confounder = rows.values["feature_0"]
    cause = np.abs(confounder) + rng.exponential(size=len(rows))
    outcome = np.maximum(cause - 3, 0) + np.abs(confounder) + rng.normal(size=len(rows))
    rows = replace(rows, values={"y": outcome, "x": cause, "z": confounder})
    [slope] = double_ml(rows, study.levels, "y", ["x"], ["z"], np.random.default_rng(1))
    monkeypatch.setattr("analysis.feature_effects._allowing_for_curve", lambda found, _: found)
    [bare] = double_ml(rows, study.levels, "y", ["x"], ["z"], np.random.default_rng(1))
    assert slope.std_error == pytest.approx(bare.std_error * 2**0.5)
    assert slope.value == pytest.approx(np.mean(cause > 3), abs=0.07)


@pytest.mark.parametrize("values", [np.arange(100) % 3, np.maximum(np.arange(100) - 78, 0)])
def test_a_feature_with_little_variety_is_not_bent(values):
    assert bends_of(values * 1.0, 4).columns.shape == (100, 0)


def test_a_combination_is_explained_as_its_levels_together():
    rng = np.random.default_rng(3)
    simulation = simulate(rng, n_problems=500)
    study, truth = simulation.study, simulation.truth
    names = [feature.name for feature in study.features]
    slopes = [
        FeatureEffect(MODEL, Measure(name, name), metric, slope, 500, True)
        for metric in study.metrics
        for name, slope in zip(
            names,
            double_ml(study.models[MODEL], study.levels, metric.name, names, [], rng),
            strict=True,
        )
    ]
    chosen = [study.levels[i] for i in (1, 3, 4, 7, 10)]
    explanations = list(Explainer(MODEL, study, estimate_effects(study), slopes).explain(chosen))
    sizes = []
    for explanation in explanations:
        metric = explanation.metric.name
        for mediator in explanation.mediators:
            shift = sum(truth.effects[level.node, mediator.feature.name] for level in chosen)
            expected = shift * truth.feature_effects[mediator.feature.name, metric]
            assert mediator.effect.value == pytest.approx(expected, abs=0.12)
        values = study.models[MODEL].values[metric].reshape(500, 12)
        sizes.append(abs(explanation.effect.value) / values.var(axis=1).mean() ** 0.5)
    assert max(sizes) > 0.3 and sizes == sorted(sizes, reverse=True)
    assert [explanation.metric_rank for explanation in explanations] == [1, 2, 3]
