"""Trust checks: what is missing from the data, and whether the results look sound."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from analysis.effects import Effect, effects_on
from analysis.mediation import Explanation
from analysis.phrases import counted, listed
from analysis.readability import is_incidental
from analysis.requested import Rephrasings, Samples
from analysis.study import MIN_PROBLEMS, WORD_COUNT, Bools, Check, Study, Texts
from analysis.subgroups import FROM_SOURCE, grade_problems

TRUNCATED = "truncated_replies"
# Losses that can make a level look better or worse than it is.
LOSSES = ("filtered_replies", "missing_replies", "failed_rephrasings")
READABLE = "readable_explanations"
# These say only that something could not be estimated, and cast no doubt on the rest.
GAPS = ("effects", "intervals", "graph", "graph_features")
_TOLERATED_SHARE = 0.05
_WORD_COUNT_SHOULD = {
    "length=short": ("short_is_shorter", -1),
    "length=long": ("long_is_longer", 1),
}


def check_replies(model: str, samples: Samples) -> Iterator[Check]:
    """Check a model's losses. One that depends on the level biases that level's effect."""
    reasons, finish = samples.ungraded_reasons, samples.finish_reasons
    # Imported measurements have no reply by design, and failing references have their own check.
    expected = (samples.models == model) & ~_among(reasons, "no_response", "reference_fails")
    missing = _among(reasons, "no_reply", "prompt_too_long")
    filtered = _among(reasons, "filtered") | _among(finish, "content_filter")
    reported = expected & ~_among(finish, None)  # imported replies do not say how they ended
    ungraded = _among(reasons, "no_tests", "not_graded_yet")
    # An import with no tests at all is judged by its own scores, and was never to be graded.
    to_grade = expected & (expected & _among(reasons, None, "not_graded_yet")).any()
    for name, lost, among, what in (
        (
            "missing_replies",
            missing,
            expected,
            "replies are missing (not requested yet, or unanswered)",
        ),
        ("filtered_replies", filtered, expected, "replies were blocked by a content filter"),
        (TRUNCATED, _among(finish, "length"), reported, "replies were cut off at the token limit"),
        ("ungraded_programs", ungraded, to_grade, "programs have no tests or are not graded yet"),
    ):
        if among.any():
            yield Check(model, name, *_losses(lost, among, samples.factors, what))


def check_rephrasings(rephrasings: Rephrasings) -> Iterator[Check]:
    if len(missing := rephrasings.is_missing):
        what = "rephrasings failed or have not arrived"
        passed, detail = _losses(missing, np.ones_like(missing), rephrasings.factors, what)
        if reasons := sorted(Counter(map(str, rephrasings.reasons[missing])).items()):
            detail += f" Reasons: {listed([f'{reason} ({n})' for reason, n in reasons])}."
        yield Check(None, "failed_rephrasings", passed, detail)


def check_references(statuses: Mapping[str, str]) -> Iterator[Check]:
    failing = [problem for problem, status in statuses.items() if status == "reference_fails"]
    if failing:
        detail = (
            f"Left out {counted(len(failing), 'problem')} whose reference solution fails its own "
            f"tests: {', '.join(failing)}."
        )
        yield Check(None, "references_pass", False, detail)
    elif "ok" in statuses.values():
        yield Check(None, "references_pass", True, "No reference solution fails its own tests.")


def check_size(study: Study) -> Iterator[Check]:
    if not study.models:
        yield Check(None, "enough_problems", False, "Nothing was analysed: there are no results.")
    for model, rows in study.models.items():
        measured = rows.measured(*(metric.name for metric in study.metrics))
        count = len(np.unique(rows.problems[measured]))
        detail = f"{counted(count, 'problem')} measured; intervals and graphs need {MIN_PROBLEMS}."
        yield Check(model, "enough_problems", count >= MIN_PROBLEMS, detail)


def check_effects(model: str, effects: Sequence[Effect]) -> Iterator[Check]:
    """Say which effects have no estimate or no interval. A metric nobody measured is no fault."""
    if not effects:
        yield Check(model, "effects", False, "Skipped: there is no level or no metric to compare.")
        return
    measured = {effect.metric for effect in effects if effect.n_problems}
    wanted = [effect for effect in effects if effect.metric in measured] or effects
    for name, gap, lacking in (
        ("effects", "estimate", [e for e in wanted if e.estimate is None]),
        ("intervals", "interval", [e for e in wanted if e.estimate is not None and e.note]),
    ):
        by_reason: dict[str | None, list[str]] = {}
        for effect in lacking:
            by_reason.setdefault(effect.note, []).append(
                f"{effect.level.node} on {effect.metric.name}"
            )
        gaps = [f"No {gap} for {listed(names, 3)}: {why}." for why, names in by_reason.items()]
        if len(gaps) > 4:
            gaps[4:] = ["The note column of results.effects has the rest."]
        if gaps or any(effect.estimate is not None for effect in wanted):
            yield Check(model, name, not gaps, " ".join(gaps) or f"No {gap} is missing.")


def check_lengths(model: str, study: Study) -> Iterator[Check]:
    """Check that the rephraser obeyed the two intentions whose result can be counted."""
    word_count = [feature for feature in study.features if feature.name == WORD_COUNT]
    for effect in effects_on(word_count, model, study.models[model], study.levels):
        if effect.level.node in _WORD_COUNT_SHOULD and effect.value is not None:
            name, sign = _WORD_COUNT_SHOULD[effect.level.node]
            is_clear = effect.interval is None or effect.interval.excludes_zero
            passed = is_clear and sign * effect.value > 0
            detail = (
                f"Prompts with {effect.level.node} have {abs(effect.value):,.1f} "
                f"{'fewer' if effect.value < 0 else 'more'} words on average than those with "
                f"length={effect.level.reference}{'' if is_clear else ', which could be luck'}."
            )
            if not passed:
                detail += " Do not read this level's effects as effects of length."
            yield Check(model, name, passed, detail)


def check_explanations(model: str, explanations: Iterable[Explanation]) -> Iterator[Check]:
    """Look for the paper's sign of overfitting: a model that reacts to grammar, not to meaning."""
    leading = [each.leading[0].feature for each in explanations if each.leading]
    if not leading:
        return
    odd = [feature.label for feature in leading if is_incidental(feature)]
    passed = len(odd) <= len(leading) / 2
    detail = (
        f"In {len(odd)} of {counted(len(leading), 'explanation')}, the leading feature is a detail "
        "of grammar that no reader would care about"
    )
    detail += f" ({listed([label for label, _ in Counter(odd).most_common()], 3)})." if odd else "."
    if not passed:
        detail += (
            " The model may have memorised these problems, or the feature may stand in for "
            "something that was not measured."
        )
    yield Check(model, READABLE, passed, detail)


def check_difficulty(model: str, study: Study) -> Check:
    """Say how problems were graded. Having no grades is no fault of the study."""
    basis, groups = grade_problems(model, study)
    sizes = listed([f"{name} ({len(problems):,})" for name, problems in groups.items()])
    by = "their source" if basis == FROM_SOURCE else "how the other models did"
    detail = f"Problems are graded by {by}: {sizes}."
    if not groups:
        detail = (
            f"Effects are not split by difficulty: that takes two grades of {MIN_PROBLEMS} "
            "problems each, from their source or from another model's results."
        )
    return Check(model, "difficulty", True, detail)


def _among(column: Texts, *values: str | None) -> Bools:
    return np.asarray(np.any([column == value for value in values], axis=0))


def _losses(lost: Bools, among: Bools, factors: Mapping[str, Texts], what: str) -> tuple[bool, str]:
    """Say whether the share lost is tolerable overall and at every level, and give the figures."""
    lost = lost[among]
    shares = {
        f"{factor}={level}": float(lost[column[among] == level].mean())
        for factor, column in factors.items()
        for level in (sorted(set(column[among]) - {None}) if lost.any() else [])
    }
    worst = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
    detail = f"{lost.sum():,} of {len(lost):,} {what} ({lost.mean():.1%})."
    if worst:
        detail += f" Most at {', '.join(f'{name} ({shares[name]:.1%})' for name in worst[:3])}."
    return max([float(lost.mean()), *shares.values()]) <= _TOLERATED_SHARE, detail
