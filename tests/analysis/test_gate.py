"""The verdicts of `check`, and how often they are wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.gate import Evidence, judge
from analysis.study import Level, Measure
from benchmarks.gate import MARGIN, SOLVED, gather, sampled, shares, steady
from promptcause.workflows.check import read_evidence

ERRORS = Measure("errors", "errors", "lower")


def evidence(low, high, **changes):
    return replace(Evidence("m", (low + high) / 2, low, high, None, 100, 20, 20, 40), **changes)


def few_changes(n_lower, n_higher, n=100):
    effect = (n_higher - n_lower) / n
    return Evidence("m", effect, None, None, "too few", n, n_lower, n_higher, n_lower + n_higher)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.01, 0.2, "better"),
        (-0.04, 0.2, "no worse"),
        (-0.04, -0.01, "no worse"),
        (-0.06, 0.2, "inconclusive"),
        (-0.2, -0.04, "inconclusive"),
        (-0.2, -0.06, "worse"),
    ],
)
def test_a_verdict_follows_the_interval_in_the_metrics_good_direction(low, high, verdict):
    found = judge(evidence(low, high), SOLVED, 0.05)
    mirrored = judge(evidence(-high, -low), ERRORS, 0.05)
    assert found.verdict == mirrored.verdict == verdict
    assert found.problems_needed == mirrored.problems_needed
    assert (found.problems_needed is None) == (verdict != "inconclusive")


def test_the_problems_needed_are_those_of_a_power_calculation():
    spread = 0.1 / stats.norm.ppf(0.975) * np.sqrt(100)
    textbook = (spread * stats.norm.ppf([0.975, 0.8]).sum() / 0.05) ** 2
    assert (
        textbook <= judge(evidence(-0.1, 0.1), SOLVED, 0.05).problems_needed == 850 < textbook + 50
    )
    assert judge(evidence(-0.5, 0.0), SOLVED, 0.25).problems_needed is None


def test_a_share_that_seldom_changes_is_bounded_exactly():
    found = judge(few_changes(1, 0), SOLVED, 0.06)
    assert found.verdict == "no worse"
    assert found.ci_low == pytest.approx(-stats.binomtest(1, 100).proportion_ci().high)
    assert (
        judge(few_changes(1, 0), replace(SOLVED, good_direction="lower"), 0.04).verdict
        == "no worse"
    )

    needed = judge(few_changes(0, 0, n=30), SOLVED, 0.05).problems_needed
    verdicts = [judge(few_changes(0, 0, n), SOLVED, 0.05).verdict for n in (needed - 5, needed)]
    assert verdicts == ["inconclusive", "no worse"]
    unbounded = judge(few_changes(2, 3), ERRORS, 100)
    assert (unbounded.verdict, unbounded.problems_needed) == ("inconclusive", 400)


def test_a_share_that_collapses_in_a_small_study_is_worse():
    assert judge(few_changes(18, 0, n=30), SOLVED, 0.05).verdict == "worse"
    failures = replace(SOLVED, good_direction="lower")
    assert judge(few_changes(0, 18, n=30), failures, 0.05).verdict == "worse"
    slight = replace(few_changes(18, 0, n=30), effect=-0.06)
    assert judge(slight, SOLVED, 0.05).verdict == "inconclusive"
    assert judge(few_changes(3, 0, n=30), SOLVED, 0.05).verdict == "inconclusive"


@pytest.mark.parametrize(
    "loss",
    [
        "insert into marts.missing_prompts select 0, 'truncated', true, 'kind' from range(120)",
        """insert into marts.programs select * replace ('broken' || program_id as program_id)
            from marts.programs where prompt_id::int % 2 = 1""",
    ],
    ids=["failed rephrasings", "samples that an average leaves out"],
)
def test_what_never_reached_an_observation_counts_as_lost(marts, pairs, loss):
    marts.fill(pairs, {"tone": ["plain", "kind"]}, ["score"])
    marts.analyse()
    marts.db.execute("""create or replace table marts.program_metrics as
        select program_id, 1.0 as score from marts.programs""")
    marts.db.execute(loss)
    score, kind = Measure("score", "score", "higher"), Level("tone", "kind", "plain", True)
    found = judge(*read_evidence(marts.db, score, kind), score, 0)
    assert found.verdict == "inconclusive" and "50.0% more" in found.note


@pytest.mark.parametrize(
    ("factor", "levels"),
    [("template", ["old", "new", "other"]), ("rephrased", ["old", "new", "new"])],
)
def test_variation_in_other_prompts_lends_no_certainty(marts, factor, levels):
    """The two hardly differ on 30 problems, which cannot rule out a loss of 5 points."""
    place = np.arange(90) % 3
    frame = pd.DataFrame({"problem_id": np.arange(90) // 3, factor: levels * 30})
    frame["is_combination"] = (place == 2) & (factor == "rephrased")
    frame["solved"] = np.where(place == 2, np.random.default_rng(0).random(90), 1.0)
    frame.loc[0, "solved"] = 0.99
    marts.fill(frame, {factor: list(dict.fromkeys(levels))}, ["solved"])
    marts.analyse()
    [found] = read_evidence(marts.db, SOLVED, Level(factor, "new", "old", True))
    assert found.ci_low == pytest.approx(0, abs=1e-3)
    assert judge(found, SOLVED, 0.05).verdict == "inconclusive"
    assert judge(found, SOLVED, 0.15).verdict == "no worse"


def test_replies_that_only_one_side_lost_cannot_pass_it(marts, pairs):
    marts.fill(pairs, {"tone": ["plain", "kind"]}, ["score"])
    marts.analyse()
    score, kind = Measure("score", "score", "higher"), Level("tone", "kind", "plain", True)
    assert judge(*read_evidence(marts.db, score, kind), score, 0).verdict == "better"
    marts.db.execute(
        "update marts.programs set ungraded_reason = 'filtered' where prompt_id::int % 8 = 1"
    )
    found = judge(*read_evidence(marts.db, score, kind), score, 0)
    assert found.verdict == "inconclusive" and "25.0% more" in found.note
    assert judge(evidence(-0.04, 0.1, lost_gap=0.02), SOLVED, 0.05).verdict == "inconclusive"


@pytest.mark.parametrize("draw", [sampled, steady])
def test_a_loss_of_just_the_margin_is_seldom_decided_and_no_loss_mostly_passes(draw):
    rng = np.random.default_rng(0)
    assert shares(gather(rng, draw, 200, 300, MARGIN))["inconclusive"] > 0.91
    harmless = shares(gather(rng, draw, 50, 300, 0.0))
    assert harmless["no worse"] > 0.7 and harmless["worse"] == 0
