"""What-ifs on levels and features, from a stored warehouse, against simulated truth."""

import json
from dataclasses import replace

import duckdb
import numpy as np
import pytest

from analysis.effects import estimate_effects
from analysis.estimates import Estimate
from analysis.feature_effects import double_ml
from analysis.graph.prepare import prepare
from analysis.simulation import MODEL, simulate
from analysis.simulation.world import LEVELS
from analysis.study import Measure, Observations, Study
from analysis.whatif import tables
from analysis.whatif.joint import Joint
from analysis.whatif.pasted import predicted_change
from analysis.whatif.rewordings import Span
from analysis.whatif.shifts import shift_terms
from analysis.whatif.slopes import SlopeFinder
from analysis.whatif.stage import fit_whatif
from analysis.whatif.structure import Structure
from analysis.whatif.sums import _unusual, summed_change
from analysis.whatif.terms import Term, compressed, total
from benchmarks.whatif_coverage import answer, in_range, paste
from promptcause.cli import main
from promptcause.workflows.whatif import Question, against_the_original, ask
from tests.analysis.conftest import Marts, Simulated
from warehouse.errors import UserError

SCORE = Measure("score", "score", "higher")
COMBINED = {"rephrased": "yes", "length": "short", "role": "student"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A bare file, in which combinations are also 1 higher than their levels account for."""
    study = Simulated(3, n_problems=150, n_features=4, n_metrics=2, combination_shift=1.0)
    study.frame["idle"] = np.random.default_rng(0).normal(size=len(study.frame))
    study.features.append("idle")
    study.path = tmp_path_factory.mktemp("whatif") / "bare.duckdb"
    with duckdb.connect(study.path) as db:
        study.fill(marts := Marts(db))
        marts.analyse()
        study.effects = marts.rows("effects")
    return study


def first(stored, *arguments):
    return ask(stored.path, Question(*arguments)).changes[0]


def holds(change, truth):
    """Allow one and a half times the margin, so that only a fault fails."""
    return abs(change.change - truth) < 0.75 * (change.ci_high - change.ci_low) < 0.9


def test_one_level_is_the_experiments_effect(stored):
    for effect in [each for each in stored.effects if each["metric"] == "metric_0"]:
        change = first(stored, {effect["factor"]: effect["level"]})
        expected = [effect[name] for name in ("effect", "ci_low", "ci_high")]
        assert [change.change, change.ci_low, change.ci_high] == pytest.approx(expected)
    assert first(stored, {"length": "none"}, {"idle": 0}).ci_high == 0


def test_a_combination_against_the_original_matches_pyfixest_and_the_truth(stored, monkeypatch):
    import pyfixest  # takes seconds

    frame = stored.frame.assign(combined=stored.frame.is_combination * 1.0)
    for i, level in enumerate(LEVELS):
        frame[f"x{i}"] = (frame[level.factor] == level.name) * 1.0
    names = [*(f"x{i}" for i in range(len(LEVELS))), "combined"]
    fit = pyfixest.feols(
        f"metric_0 ~ {' + '.join(names)} | problem_id", frame, vcov={"CRV1": "problem_id"}
    )
    chosen = np.array([COMBINED.get(level.factor) == level.name for level in LEVELS] + [1.0])

    doubtful = first(stored, COMBINED)
    monkeypatch.setattr(Joint, "doubt", lambda *_: 0.0)
    change = first(stored, COMBINED)
    assert doubtful.change == change.change and doubtful.ci_high > change.ci_high
    assert change.change == pytest.approx(chosen @ fit.coef()[names])
    margin = 1.976 * np.sqrt(chosen @ fit._vcov @ chosen)
    assert change.ci_high - change.change == pytest.approx(margin, rel=0.01)
    truth = stored.truth.truth
    assert holds(change, (truth.means(chosen[:-1], True) - truth.means(0 * chosen[:-1], False))[-2])
    assert "this combination was tried on" in change.outside[0]
    assert first(stored, {"length": "short", "formal": "yes"}).outside == ()


def test_a_trial_of_an_intention_is_predicted_with_its_rephrasing(stored):
    short, plain = Question({"length": "short"}), Question({"length": "none"})
    assert against_the_original(stored.path, short).levels == {**short.levels, "rephrased": "yes"}
    assert against_the_original(stored.path, plain) == plain


def test_a_shift_is_the_total_effect_and_its_paths_add_up_to_it(stored):
    truth = stored.truth.truth
    pushes = truth.shift_effects(0.5)
    assert any(
        abs(pushes[key] - 0.5 * slope) > 0.05 for key, slope in truth.feature_effects.items()
    )
    for feature in stored.features:
        for change in ask(stored.path, Question(shifts={feature: 0.5})).changes:
            assert holds(change, pushes.get((feature, change.metric.name), 0.0))
            assert change.outside == ()
            if change.routes:
                carried = sum(route.change for route in change.routes)
                assert holds(replace(change, change=carried), pushes[feature, change.metric.name])
    both = first(stored, {}, {"feature_1": 0.5, "feature_3": 0.5})
    assert [route.feature for route in both.routes] == ["feature_3", "feature_1"]
    far = first(stored, {}, {"idle": -50})
    assert "99% of rewordings moved `idle`" in far.outside[0] and far.change is None
    assert "does not place" in first(stored, {}, {"idle": -0.5}).note


def test_a_shift_the_other_way_than_any_rewording_is_flagged():
    words = Span("words", low=-20, high=300, reach=250, in_graph=True)
    assert not list(_unusual([(words, 100), (words, -10)]))
    assert list(_unusual([(words, -100)])) == ["rewordings moved `words` from -20 to +300"]


def test_the_command_prints_every_metric_in_each_format(stored, capsys):
    asked = ["whatif", str(stored.path), "--set", "length=short", "--shift", "idle=-0.5"]
    assert main([*asked, "--format", "json"]) == 0
    printed = capsys.readouterr()
    rows = json.loads(printed.out)
    assert [list(row)[:5] for row in rows] == [
        ["model", "metric", "change", "ci_low", "ci_high"]
    ] * 2
    parts = first(stored, {"length": "short"}), first(stored, {}, {"idle": -0.5})
    assert rows[0]["change"] == pytest.approx(sum(part.change for part in parts))
    assert "against a rephrasing with length=none" in printed.err and "observed" in printed.err
    assert main([*asked[:-1], "idle=-99"]) == 0
    assert "outside the data: 99% of" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--set lenght=short", "did you mean `length`? The choices are: rephrased, length"),
        ("--set length=tiny", "none, long, short"),
        ("--shift words=1", "feature_0"),
        ("--shift idle=nan", "an ordinary number"),
        ("--set length=short --set length=long", "given twice"),
        ("--set length=short --set rephrased=none", "leave `rephrased` out"),
        ("--set length=short --problem 1", "add --prompt FILE or --run"),
        ("--shift idle=1 --problem 1 --run", "without --shift"),
        ("--prompt missing.txt --problem 1", "cannot be read"),
        ("", "nothing was changed"),
    ],
)
def test_bad_input_says_what_would_do(stored, capsys, arguments, said):
    assert main(["whatif", str(stored.path), *arguments.split()]) == 2
    assert said in capsys.readouterr().err


def test_a_warehouse_from_before_what_ifs_asks_for_a_run(tmp_path):
    duckdb.connect(tmp_path / "old.duckdb").close()
    with pytest.raises(UserError, match="promptcause run"):
        ask(tmp_path / "old.duckdb", Question({"length": "short"}))


def test_what_the_experiment_withholds_is_withheld():
    known = Estimate(0.1, np.ones(3), 2)
    terms = [
        Term("score", LEVELS[1].node, known, no_interval="too few"),
        Term("score", LEVELS[3].node, known),
        Term("score", LEVELS[4].node, None, no_interval="never measured"),
    ]
    vague = summed_change("m", SCORE, terms, [LEVELS[1], LEVELS[3]], {}, None, {})
    assert (vague.change, vague.ci_low, vague.note) == (0.2, None, "no interval: too few")
    for levels, shifts in ([LEVELS[3], LEVELS[4]], {}), ([LEVELS[3]], {"words": 1}):
        unknown = summed_change("m", SCORE, terms, levels, shifts, None, {})
        assert unknown.change is None and unknown.note.startswith("cannot predict")


def test_a_share_never_changes_by_more_than_all_of_it():
    share, some = replace(SCORE, is_share=True), [LEVELS[i] for i in (1, 3, 4)]
    terms = [Term("score", each.node, Estimate(0.45, np.full(4, 0.05), 30)) for each in some]
    two, three = (summed_change("m", share, terms, some[:n], {}, None, {}) for n in (2, 3))
    assert (two.change, two.ci_high) == (0.9, 1)
    assert three.change is None and "more than a share can change" in three.note


def test_compressing_keeps_intervals_and_never_narrows_one():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=60)
    terms = [
        Term("score", str(i), Estimate(1.0, shared + rng.normal(size=60), 59), is_core=i < 3)
        for i in range(5)
    ]
    small = list(compressed(terms))
    assert {len(term.estimate.errors) for term in small} == {3}
    for amounts in ([1, -2, 3, 0, 0], [1, -1, 0, 2, 0], [0, 0, 0, 1, 1], [1, 0, 0, 1, -1]):
        exact, kept = (total(list(zip(each, amounts, strict=True))) for each in (terms, small))
        assert kept[2] > exact[2] if amounts[-1] else kept == pytest.approx(exact)


def test_a_slope_agrees_with_double_machine_learning():
    study = simulate(np.random.default_rng(1), n_problems=150, heterogeneity=0.5).study
    rows, held = study.models[MODEL], ["feature_1", "feature_2"]
    found = SlopeFinder(rows, LEVELS, held).find(["feature_0"], ["metric_0"], held)
    [other] = double_ml(rows, LEVELS, "metric_0", ["feature_0"], held, np.random.default_rng(0))
    ours, theirs = found["feature_0"]["metric_0"].interval(), other.interval()
    width = theirs.high - theirs.low
    assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=0.2 * width)


def fit_plain(values, edges=(), undecided=(), levels=(), factors=None, is_combination=None):
    """Fit a study of 10 prompts a problem, with a given graph."""
    problems = np.arange(len(values["score"])) // 10
    flags = problems < 0 if is_combination is None else is_combination
    rows = Observations(problems, problems, flags, factors or {}, values)
    names = [name for name in values if name != "score"]
    study = Study(levels, [Measure(name, name) for name in names], [SCORE], {MODEL: rows})
    structure = Structure(tuple(names), frozenset(edges), frozenset(undecided))
    data, effects = prepare(MODEL, study).data, estimate_effects(study)
    return study, fit_whatif(MODEL, study, data, structure, effects, [], names, 0)


def test_an_undecided_link_widens_the_interval_to_both_answers():
    a, noise, luck = np.random.default_rng(0).normal(size=(3, 2000))
    values = {"a": a, "b": a + noise, "score": a + noise + luck}
    for edges, undecided, ends in (
        ([("a", "b")], [], (1, 1)),
        ([("b", "a")], [], (0, 0)),
        ([("b", "a")], [("b", "a")], (0, 1)),
        ([], [("a", "b")], (0, 1)),
    ):
        change = answer(fit_plain(values, edges, undecided)[1], SCORE, [], {"a": 1})
        assert (change.ci_low, change.ci_high) == pytest.approx(ends, abs=0.15)


def test_a_curve_is_followed_in_each_direction():
    a, luck = np.random.default_rng(0).normal(size=(2, 2000))
    _, fitted = fit_plain({"a": a, "score": np.abs(a) + luck / 3})
    for shift, tolerance in ((-1, 0.05), (1, 0.05), (-6, 0.7), (6, 0.7)):
        truth = np.mean(np.abs(a + shift) - np.abs(a))
        assert answer(fitted, SCORE, [], {"a": shift}).change == pytest.approx(truth, abs=tolerance)


def test_a_curve_too_slight_to_detect_is_still_inside_the_interval():
    hits = []
    for seed in range(30):
        a, luck = np.random.default_rng(seed).normal(size=(2, 600))
        rows = Observations(*[np.arange(600) // 10] * 2, a > 9, {}, {"a": a, "y": a**2 / 20 + luck})
        study = Study([], [Measure("a", "a")], [Measure("y", "y")], {MODEL: rows})
        structure = Structure(("a",), frozenset(), frozenset())
        terms = list(
            compressed(shift_terms(MODEL, study, prepare(MODEL, study).data, structure, []))
        )
        change = summed_change(MODEL, study.metrics[0], terms, [], {"a": 2}, None, {})
        hits.append(change.ci_low < 4 / 20 < change.ci_high)
    assert sum(hits) >= 26


def test_intentions_that_overlap_are_not_added_up():
    """Either of two intentions brings the whole gain of 1."""
    rng, place = np.random.default_rng(0), np.arange(2000) % 10
    levels = [LEVELS[0], *LEVELS[3:6]]
    bits = np.vstack([place > 0, (rng.random((3, 2000)) < [[0.2], [0.2], [0.5]]) & (place > 1)])
    factors = {
        level.factor: np.where(row, "yes", "none").astype(object)
        for level, row in zip(levels, bits, strict=True)
    }
    score = (bits[1] | bits[2]) + rng.normal(size=2000) / 3
    _, fitted = fit_plain({"score": score}, (), (), levels, factors, place > 1)
    for chosen in (levels[1:3], levels[:3], levels[:2]):
        change = answer(fitted, SCORE, chosen, {})
        assert change.change == pytest.approx(1, abs=0.15) and "not the sum" in change.note
    with duckdb.connect() as db:
        db.execute("create schema results")
        tables.write(db, {MODEL: fitted})
        read_back = fitted._replace(
            terms=tables.read_terms(db, [term.cause for term in fitted.terms])[MODEL],
            joints=list(tables.read_joints(db).values()),
        )
    assert answer(read_back, SCORE, levels[:2], {}) == change
    assert answer(fitted, SCORE, levels[1:2], {}).change == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_a_new_prompt_is_predicted_only_with_skill_and_lands_in_its_range(weight):
    def draw(seed):
        rng = np.random.default_rng(seed)
        *columns, luck = rng.normal(size=(6, 1000)) + 3 * rng.normal(size=100).repeat(10)
        values = {f"f{i}": column for i, column in enumerate(columns)}
        return values | {"score": weight * columns[0] + luck}

    study, fitted = fit_plain(draw(0), is_combination=np.arange(1000) % 10 > 0)
    spans = {span.feature: span for span in fitted.spans}
    new = replace(study.models[MODEL], values=draw(1))
    pasted = list(paste(MODEL, study, new, fitted.predictors, spans))
    assert 0.92 < np.mean([in_range(change, seen) for _, change, _, seen in pasted]) < 0.98

    def predict(shift):
        return predicted_change(MODEL, SCORE, fitted.predictors[0], {"f0": shift}, spans)

    if weight:
        assert holds(predict(2), 2) and predict(1e6) == predict(spans["f0"].high)
    else:
        assert predict(2).change is None and predict(2).note.startswith("cannot predict")


def test_a_light_edit_is_not_blamed_for_what_rephrasing_does():
    """Every rephrasing of the study costs 1, whatever its features. A comma need not."""
    *columns, luck = np.random.default_rng(0).normal(size=(9, 1000))
    is_rephrased = np.arange(1000) % 10 > 0
    values = {f"f{i}": column for i, column in enumerate(columns)}
    values["score"] = columns[0] - is_rephrased + luck / 2
    _, fitted = fit_plain(values, is_combination=is_rephrased)
    with duckdb.connect() as db:
        db.execute("create schema results")
        tables.write(db, {MODEL: fitted})
        predictor, spans = tables.read_predictors(db)[MODEL, "score"], tables.read_spans(db)[MODEL]

    light = predicted_change(MODEL, SCORE, predictor, {"f1": 0.01}, spans)
    assert abs(light.change) < 0.05 and light.ci_low < -0.9 and not light.is_clear
    assert "lighter than" in light.note
    usual = predicted_change(MODEL, SCORE, predictor, {f"f{i}": 1 for i in range(1, 8)}, spans)
    assert holds(usual, -1) and usual.is_clear and usual.note is None
