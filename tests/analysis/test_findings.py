import pytest

TONES = {"tone": ["plain", "kind"]}


@pytest.mark.parametrize(("direction", "verdict"), [("higher", "better"), ("lower", "worse")])
def test_a_share_is_told_in_points_with_its_range(marts, pairs, direction, verdict):
    marts.fill(pairs.assign(score=pairs.score / 10), TONES, ["score"])
    marts.db.execute("update marts.dictionary set unit = 'share', good_direction = ?", [direction])
    marts.analyse()
    size, low, high = (100 * marts.row("effects")[c] for c in ("effect", "ci_low", "ci_high"))
    assert marts.sentences() == [
        f'Compared with tone=plain, tone=kind raises "score" by {size:.1f} percentage points '
        f"(very likely between {low:.1f} and {high:.1f}, going by 60 problems) from a baseline "
        f"of {pairs.score[pairs.tone == 'plain'].mean() / 10:.1%}, which is {verdict}."
    ]


def test_tiny_amounts_keep_their_digits(marts, pairs):
    marts.fill(pairs.assign(score=pairs.score * -2e-6), TONES, ["score"])
    marts.analyse()
    assert 'lowers "score" by 0.00000' in marts.sentences()[0]
    assert f"{-marts.row('effects')['effect']:.8f}" in marts.sentences()[0]


def test_an_imported_factor_is_not_called_a_cause(marts, pairs):
    marts.fill(pairs, TONES, ["score"], randomised=False)
    marts.analyse()
    [sentence] = marts.sentences()
    assert "goes with a rise" in sentence and "not randomised" in sentence
    assert marts.row("effects")["randomised"] is False


def test_only_intentions_are_said_to_be_averages(marts, simulated):
    study = simulated(strength=0.0, n_metrics=1)
    frame = study.frame
    frame["metric_0"] += 2 * (frame.rephrased == "yes") + (frame.formal == "yes")
    study.fill(marts)
    marts.analyse()
    rephrasing, formal = marts.sentences()[:2]
    assert "plain rephrasing" in rephrasing and "average" not in rephrasing
    assert "formal=yes" in formal and "average over the other intentions" in formal


def test_truncation_comes_first_and_then_correctness(marts, pairs):
    marts.fill(pairs.assign(cost=pairs.score * 99, solved=pairs.score), TONES, ["cost", "solved"])
    marts.db.execute("update marts.programs set finish_reason = 'length' where problem_id::int < 6")
    marts.analyse()
    warning, first, second = marts.sentences()
    assert "cut off" in warning and "10.0%" in warning
    assert '"solved"' in first and '"cost"' in second


def test_without_a_finding_it_says_what_could_hide(marts, pairs):
    marts.fill(pairs.assign(score=pairs.score - (pairs.tone == "kind")), TONES, ["score"])
    marts.analyse()
    effect = marts.row("effects")
    [sentence] = marts.sentences()
    assert f"up to {max(-effect['ci_low'], effect['ci_high']):.2f} could" in sentence
    assert f"tone=kind differs by {effect['effect']:+.2f} (very likely" in sentence


def test_without_intervals_it_says_why(marts, pairs):
    marts.fill(pairs[pairs.problem_id < 10], TONES, ["score"])
    marts.analyse()
    [sentence] = marts.sentences()
    assert sentence.startswith("Nothing can be said") and "only 10 problems" in sentence
    assert "add problems" in sentence


def test_a_level_that_cannot_be_judged_is_named(marts, pairs):
    marts.fill(pairs.assign(score=pairs.score.where(pairs.problem_id < 5, 0)), TONES, ["score"])
    marts.analyse()
    [sentence] = marts.sentences()
    assert 'tone=kind on "score": the metric varies in only 5 problems of the' in sentence
    assert "add problems, or samples" in sentence and "The largest raw difference is" in sentence


def test_a_main_metric_without_an_interval_is_not_hidden_by_another(marts, pairs):
    breaks = (pairs.tone == "kind") & (pairs.problem_id < 18)
    marts.fill(
        pairs.assign(solved=1 - breaks, each=pairs.score - (pairs.tone == "kind")),
        TONES,
        ["solved", "each"],
    )
    marts.analyse()
    first, second = marts.sentences()
    assert '"solved"' in first and "-0.30, for tone=kind" in first
    assert second.startswith("On the other metrics")


def test_lost_replies_are_said_before_any_finding(marts, pairs):
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute(
        "update marts.programs set ungraded_reason = 'filtered' where prompt_id::int % 8 = 1"
    )
    marts.analyse()
    assert "content filter" in marts.sentences()[0] and "tone=kind (25.0%)" in marts.sentences()[0]


def test_a_metric_that_a_level_makes_unmeasurable_is_not_called_better(marts, pairs):
    style = pairs.score.where((pairs.tone == "plain") | (pairs.index % 4 == 1))
    marts.fill(pairs.assign(style=style), TONES, ["score", "style"])
    marts.analyse()
    whole, partial = marts.sentences()
    assert "better" in whole and "better" not in partial
    assert "only where it could be measured" in partial


def test_a_range_for_a_share_stops_at_all_of_it(marts, pairs):
    solved = (pairs.tone == "kind") & (pairs.problem_id > 0)
    marts.fill(pairs.assign(score=solved), TONES, ["score"])
    marts.db.execute("update marts.dictionary set unit = 'share'")
    marts.analyse()
    assert marts.row("effects")["ci_high"] == 1 and "and 100.0, going by" in marts.sentences()[0]


def test_a_metric_that_never_varies_is_said_to_vary_in_no_problem(marts, pairs):
    marts.fill(pairs.assign(score=pairs.problem_id), TONES, ["score"])
    marts.analyse()
    assert "the metric varies in none of the 60 compared" in marts.sentences()[0]


@pytest.mark.parametrize(
    ("reason", "is_judged"), [(None, False), ("filtered", False), ("no_reply", True)]
)
def test_samples_that_an_average_leaves_out_count_too(marts, pairs, reason, is_judged):
    """Every prompt has the metric, but for `kind` only from one sample of two."""
    marts.fill(pairs, TONES, ["score"])
    marts.db.execute("""create or replace table marts.program_metrics as
        select program_id, 1.0 as score from marts.programs""")
    marts.db.execute(
        """insert into marts.programs
        select * replace ('lost' || program_id as program_id, ? as ungraded_reason)
        from marts.programs where prompt_id::int % 2 = 1""",
        [reason],
    )
    marts.analyse()
    assert ("which is better" in marts.sentences()[-1]) == is_judged
    assert ("only where it could be measured" in marts.sentences()[-1]) != is_judged
