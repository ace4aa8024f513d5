"""One model's results as sentences, most important first."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from analysis.checks import LOSSES, READABLE, TRUNCATED
from analysis.effects import Effect
from analysis.phrases import amount, counted, listed, quoted, score, unit
from analysis.study import MIN_PROBLEMS, OUTCOMES, REPHRASED, Check, Level, Observations


class Finding(NamedTuple):
    sentence: str
    effect: Effect | None = None  # None for a warning, or when nothing was found
    explanation: str | None = None
    is_partial: bool = False  # neither better nor worse: it may come from what went unmeasured


def describe(
    rows: Observations,
    effects: Sequence[Effect],
    checks: Sequence[Check],
    explain: Callable[[Effect], str],
    baseline: Callable[[Effect], float | None],
) -> list[Finding]:
    failed = {check.name: check.detail for check in checks if not check.passed}
    combined = _combined_factors(rows, {effect.level for effect in effects})
    findings = []
    for effect in sorted((each for each in effects if each.is_finding), key=_importance):
        is_partial = rows.loses_some(effect.level, effect.metric.name)
        sentence = _finding(effect, baseline(effect), effect.level.factor in combined, is_partial)
        findings.append(Finding(sentence, effect, explain(effect), is_partial))
    if not findings:
        findings.append(Finding(_no_finding(effects)))
    if untested := _untested_main_metric(effects):
        findings.insert(0, Finding(untested))
    if losses := [failed[name] for name in LOSSES if name in failed]:
        risk = "Losses that depend on the wording can make it look better or worse than it is."
        findings.insert(0, Finding(f"Read with care: {' '.join(losses)} {risk}"))
    if TRUNCATED in failed:
        advice = "A wording may look worse only because its replies run longer; raise max_tokens"
        findings.insert(0, Finding(f"Read with care: {failed[TRUNCATED]} {advice} to find out."))
    if READABLE in failed:
        findings.append(Finding(f"Read the explanations with care. {failed[READABLE]}"))
    return findings


def _importance(effect: Effect) -> tuple[int, bool, bool, str, float]:
    """Order by correctness, then other shares, then what has a good direction; then by size."""
    metric = effect.metric
    return (
        OUTCOMES.index(metric.name) if metric.name in OUTCOMES else len(OUTCOMES),
        not metric.is_share,
        metric.good_direction is None,
        metric.name,
        -abs(effect.value or 0.0),
    )


def _combined_factors(rows: Observations, levels: set[Level]) -> set[str]:
    """Return the factors that were tried in random combination with others."""
    factors = {
        level.factor
        for level in levels
        if level.factor != REPHRASED
        and (rows.has(level.factor, level.name) & rows.is_combination).any()
    }
    return factors if len(factors) > 1 else set()


def _untested_main_metric(effects: Sequence[Effect]) -> str | None:
    """Keep results on side metrics from hiding that the one that matters most has no verdict."""
    estimated = [effect for effect in effects if effect.estimate]
    if not any(effect.interval for effect in estimated):
        return None
    largest = min(estimated, key=_importance)
    metric = largest.metric
    if any(effect.interval for effect in estimated if effect.metric == metric):
        return None
    sentence = f"Nothing can be said for sure about {quoted(metric)}: {largest.note}."
    return sentence + _raw_difference(largest)


def _raw_difference(largest: Effect) -> str:
    if not (value := largest.value):
        return ""
    size = amount(value, largest.metric, abs(value), signed=True) + unit(largest.metric)
    return f" The largest raw difference is {size}, for {largest.level.node}."


def _finding(effect: Effect, baseline: float | None, is_combined: bool, loses_some: bool) -> str:
    assert effect.value is not None and effect.interval is not None
    level, metric, rises = effect.level, effect.metric, effect.value > 0
    near, far = sorted([abs(effect.interval.low), abs(effect.interval.high)])
    # Fine enough that the near end of the range never rounds to zero.
    precision = max(min((far - near) / 2, near * 10), far / 1000)
    size, low, high = (amount(x, metric, precision) for x in (abs(effect.value), near, far))

    if level.randomised:
        change = f"{'raises' if rises else 'lowers'} {quoted(metric)} by {size}{unit(metric)}"
    else:
        change = f"goes with {'a rise' if rises else 'a drop'} of {size}{unit(metric)}"
        change += f" in {quoted(metric)}"
    sentence = (
        f"{_subject(level)} {change} (very likely between {low} and {high}, going by "
        f"{counted(effect.n_problems, 'problem')})"
    )
    if baseline is not None:
        sentence += f" from a baseline of {score(baseline, metric)}"
    if loses_some:
        sentence += ", but only where it could be measured, and that also changes with the wording"
    elif metric.good_direction:
        is_better = rises == (metric.good_direction == "higher")
        sentence += f", which is {'better' if is_better else 'worse'}"
    if not level.randomised:
        return f"{sentence}. Imported, not randomised here, so the cause may lie elsewhere."
    if is_combined:
        return f"{sentence}. This is an average over the other intentions, not its effect alone."
    return f"{sentence}."


def _no_finding(effects: Sequence[Effect]) -> str:
    if not effects:
        return (
            "Nothing can be said: the study compares no wordings. That takes a metric, and a "
            "factor with two levels, such as two imported runs that each have their own `levels`. "
            "marts.observations has the scores."
        )
    tested = [effect for effect in effects if effect.interval]
    if not tested:
        return _nothing_tested(effects)

    metric = min(tested, key=_importance).metric
    intervals = [e.interval for e in tested if e.metric == metric and e.interval]
    bound = max(max(-interval.low, interval.high) for interval in intervals)
    untested = [e.level.node for e in effects if e.metric == metric and not e.interval]
    caveat = f" There is too little data to tell about {listed(untested, 3)}." if untested else ""
    scope = "On the other metrics, no" if _untested_main_metric(effects) else "No"
    return (
        f"{scope} wording made a difference that stands out from luck, but a change in "
        f"{quoted(metric)} of up to {amount(bound, metric, bound)}{unit(metric)} could have gone "
        f"unnoticed.{_only_comparison([e for e in tested if e.metric == metric])}{caveat}"
    )


def _only_comparison(tested: Sequence[Effect]) -> str:
    """Give an A/B test's result. The largest of many would look like more than the luck it is."""
    effect = tested[0]
    if len(tested) > 1 or effect.value is None or effect.interval is None:
        return ""
    low, high = effect.interval.low, effect.interval.high
    size, first, last = (
        amount(x, effect.metric, (high - low) / 2, signed=True) for x in (effect.value, low, high)
    )
    source = "" if effect.level.randomised else " The levels were imported, not randomised here."
    return (
        f" {_subject(effect.level)} differs by {size}{unit(effect.metric)} (very likely between "
        f"{first} and {last}).{source}"
    )


def _nothing_tested(effects: Sequence[Effect]) -> str:
    estimated = [effect for effect in effects if effect.estimate]
    most = max(effect.n_problems for effect in effects)
    if estimated and most < MIN_PROBLEMS:
        return (
            f"Nothing can be said yet: the wordings were compared on only "
            f"{counted(most, 'problem')}, and it takes {MIN_PROBLEMS} to tell a real change from "
            "luck. Finish the study, or add problems; until then, results.effects has the raw "
            "differences."
        )
    candidates = estimated or [effect for effect in effects if effect.n_problems] or effects
    metric = min(candidates, key=_importance).metric
    [(reason, _)] = Counter(e.note for e in candidates if e.metric == metric).most_common(1)
    levels = [e.level.node for e in candidates if e.metric == metric and e.note == reason]
    return (
        f"Nothing can be said yet about the effect of {listed(levels, 3)} on {quoted(metric)}: "
        f"{reason}.{_raw_difference(min(candidates, key=_importance))}"
    )


def _subject(level: Level) -> str:
    if level.factor == REPHRASED and level.randomised:
        return "Compared with the original prompt, plain rephrasing"
    return f"Compared with {level.factor}={level.reference}, {level.node}"
