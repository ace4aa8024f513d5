"""What a change starts from, on rows whose averages can be worked out by eye."""

import pandas as pd
import pytest

from analysis.baselines import baselines_of, baselines_of_prompts
from analysis.study import Level, Measure

SCORE = Measure("score", "score")
REPHRASED, SHORT = Level("rephrased", "yes", "none", True), Level("length", "it's", "none", True)
ROWS = [
    # problem, rephrased, is_combination, length, score
    ("a", "none", False, "none", 1),
    ("a", "yes", False, "none", 10),
    ("a", "yes", True, "none", 100),
    ("a", "yes", True, "none", 300),
    ("a", "yes", True, "it's", 1000),
    ("b", "none", False, "none", 3),
    ("b", "yes", True, "none", 400),
    ("b", "yes", True, "none", float("inf")),
    ("b", "yes", True, "it's", 1000),
    ("never short", "none", False, "none", 5),
    ("never short", "yes", True, "none", 7),
]


@pytest.fixture
def frame():
    columns = ["problem_id", "rephrased", "is_combination", "length", "score"]
    return pd.DataFrame(ROWS, columns=columns)


def filled(marts, frame):
    marts.fill(frame, {"rephrased": ["none", "yes"], "length": ["none", "it's"]}, ["score"])
    return marts.db


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([SHORT], (200 + 400) / 2),
        ([REPHRASED], (1 + 3 + 5) / 3),
        ([REPHRASED, SHORT], (1 + 3 + 5) / 3),
        ([], (1411 / 5 + 1403 / 3 + 6) / 3),
    ],
    ids=["other combinations", "originals", "originals for both", "every prompt"],
)
def test_each_problem_counts_once_with_the_prompts_that_were_compared(
    marts, frame, levels, expected
):
    found = baselines_of(filled(marts, frame), levels, [SCORE])
    assert found == {("m", "score"): pytest.approx(expected)}


def test_a_lone_intention_starts_from_the_plain_rephrasing(marts, frame):
    db = filled(marts, frame[~frame.is_combination | (frame.length != "none")])
    assert baselines_of(db, [SHORT], [SCORE]) == {("m", "score"): 10}
    assert baselines_of_prompts(db, ["0"], [SCORE]) == {("m", "score"): 1}
