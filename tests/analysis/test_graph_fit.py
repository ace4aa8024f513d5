import numpy as np
import pandas as pd
import pytest

TONES = {"tone": ["plain", "kind"]}


def fits(marts, column):
    return {row["split"]: row[column] for row in marts.rows("graph_fit")}


@pytest.fixture
def frame():
    frame = pd.DataFrame({"problem_id": np.arange(2400) // 8, "tone": ["plain", "kind"] * 1200})
    return frame.assign(prompt_id=frame.index, kind=frame.tone == "kind")


@pytest.mark.parametrize("is_visible", [False, True])
def test_only_the_row_split_profits_from_knowing_the_problem(marts, frame, is_visible):
    """The problem, the tone and noise give the score variances of 2, 1 and 1."""
    rng = np.random.default_rng(0)
    difficulty, size = rng.normal(size=(2, 300))[:, frame.problem_id]
    frame["words"] = 20 * (difficulty if is_visible else size) + frame.kind + rng.normal(size=2400)
    frame["score"] = 2**0.5 * difficulty + 2 * frame.kind + rng.normal(size=2400)
    marts.fill(frame, TONES, ["score"], ["words"])
    marts.analyse()
    expected = {"rows": 0.73, "problems": 0.75 if is_visible else 0.25, "within": 1 / (1 + 7 / 8)}
    assert fits(marts, "r2") == pytest.approx(expected, abs=0.04)
    assert all(row["mse"] == pytest.approx(1 - row["r2"]) for row in marts.rows("graph_fit"))
    assert set(fits(marts, "ceiling").values()) == {None}


def test_a_prompts_own_features_are_kept_apart(marts, frame):
    words, noise = np.random.default_rng(0).normal(size=(2, 2400))
    marts.fill(frame.assign(words=words, score=words + noise), TONES, ["score"], ["words"])
    marts.analyse()
    assert fits(marts, "r2")["within"] == pytest.approx(0, abs=0.01)
    assert fits(marts, "r2_own_features")["within"] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_perfect_predictor_reaches_the_ceiling(marts, frame, is_imported):
    chances = np.where(frame.kind, 0.7, 0.3)
    passes = np.random.default_rng(0).random((4, 2400)) < chances
    marts.fill(frame.assign(score=passes.mean(axis=0)), TONES, ["score"])
    marts.db.execute("update marts.observations set n_samples = 4")
    if is_imported:
        marts.db.execute("update marts.dictionary set unit = 'share'")
    else:
        samples = {"program_id": range(9600), "prompt_id": np.arange(9600) % 2400}
        marts.db.register("samples", pd.DataFrame(samples).assign(score=passes.ravel() * 1.0))
        marts.db.execute("""
            create or replace table marts.program_metrics as select program_id, score from samples;
            create or replace table marts.programs as
            select samples.program_id, programs.* exclude (program_id)
            from samples join marts.programs on programs.prompt_id::int = samples.prompt_id""")
    marts.analyse()
    assert fits(marts, "ceiling") == pytest.approx(fits(marts, "r2"), abs=0.03)
    assert fits(marts, "ceiling")["problems"] == pytest.approx(0.04 / (0.04 + 0.21 / 4), abs=0.03)
