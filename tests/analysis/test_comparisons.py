"""Effects by difficulty, and between models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

TONES = {"tone": ["plain", "kind"]}


def lift(frame, amount):
    return frame.assign(score=frame.score + amount * (frame.tone == "kind"))


def grade(marts):
    marts.db.execute(
        "update marts.problems set difficulty = if(problem_id::int < 30, 'easy', 'hard')"
    )


@pytest.mark.parametrize("extra", [0, 2])
def test_an_effect_is_said_to_depend_on_difficulty_only_if_it_does(marts, pairs, extra):
    marts.fill(lift(pairs, extra * (pairs.problem_id >= 30)), TONES, ["score"])
    grade(marts)
    marts.analyse()
    for row, truth in zip(marts.rows("difficulty_effects"), (1, 1 + extra), strict=True):
        assert row["effect"] == pytest.approx(truth, abs=0.25)
        assert (row["basis"], row["n_problems"]) == ("source", 30)
        assert (row["gap_q_value"] < 0.05) == bool(extra)
    assert ("on hard problems" in marts.row("findings")["explanation"]) == bool(extra)


def test_subgroups_appear_only_beneath_a_finding(marts, pairs):
    marts.fill(lift(pairs, np.where(pairs.problem_id < 30, -3, 1)), TONES, ["score"])
    grade(marts)
    marts.analyse()
    assert marts.rows("difficulty_effects") == []


def test_without_grades_the_other_models_say_what_is_hard(marts, pairs):
    is_late = pairs.problem_id >= 30
    own, other = lift(pairs, 2 * is_late), pairs.assign(score=1.0 - is_late)
    frame = pd.concat([own.assign(model="a"), other.assign(model="b")])
    marts.fill(frame.rename(columns={"score": "solved"}), TONES, ["solved"])
    marts.analyse()
    found = {row["difficulty"]: row["effect"] for row in marts.rows("difficulty_effects")}
    assert found == pytest.approx({"easier": 1, "harder": 3}, abs=0.25)


def test_the_gap_between_models_is_a_paired_t_test_on_shared_problems(marts, pairs):
    rng = np.random.default_rng(1)
    first = lift(pairs, 3 + 3 * rng.normal(size=60)[pairs.problem_id])
    second = lift(first, 0.4 + 0.3 * rng.normal(size=240))[pairs.problem_id >= 15]
    frame = pd.concat([first.assign(model="a"), second.assign(model="b")])
    marts.fill(frame, TONES, ["score"])
    marts.analyse()

    means = frame.pivot_table("score", "problem_id", ["tone", "model"]).dropna()
    gains = means["kind"] - means["plain"]
    expected = stats.ttest_rel(gains["b"], gains["a"]).confidence_interval()
    gap, mirrored = (marts.row("model_differences", f"model = '{name}'") for name in "ba")
    assert (gap["ci_low"], gap["ci_high"]) == pytest.approx(tuple(expected))
    assert gap["n_problems"] == 45 and mirrored["difference"] == -gap["difference"]
    assert "for b." in marts.row("findings", "model = 'a'")["explanation"]


def test_models_that_share_no_problem_are_not_compared(marts, pairs):
    marts.fill(pairs.assign(model=np.where(pairs.problem_id < 30, "a", "b")), TONES, ["score"])
    marts.analyse()
    assert len(marts.rows("effects", "q_value < 0.05")) == 2
    assert marts.rows("model_differences") == []
