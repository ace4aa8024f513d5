"""One model's results as sentences, most important first."""

from collections import Counter
from collections.abc import Sequence

from analysis.checks import TRUNCATED
from analysis.effects import Effect
from analysis.phrases import counted, decimals_for
from analysis.study import OUTCOMES, REPHRASED, Check, Level, Measure, Observations


def describe(rows: Observations, effects: Sequence[Effect], checks: Sequence[Check]) -> list[str]:
    warnings = [
        f"Read with care: {check.detail} A wording may look worse only because its replies run "
        "longer; raise max_tokens to find out."
        for check in checks
        if check.name == TRUNCATED and not check.passed
    ]
    findings = sorted((effect for effect in effects if effect.is_finding), key=_importance)
    combined = _combined_factors(rows, {effect.level for effect in effects})
    sentences = [_finding(effect, effect.level.factor in combined) for effect in findings]
    return warnings + (sentences or [_no_finding(effects)])


def _importance(effect: Effect) -> tuple[int, bool, bool, str, float]:
    """Order by correctness, then other shares, then what has a good direction; then by size."""
    metric = effect.metric
    return (
        OUTCOMES.index(metric.name) if metric.name in OUTCOMES else len(OUTCOMES),
        not metric.is_share,
        metric.good_direction is None,
        metric.name,
        -abs(effect.estimate or 0.0),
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


def _finding(effect: Effect, is_combined: bool) -> str:
    assert effect.estimate is not None and effect.interval is not None
    level, metric, rises = effect.level, effect.metric, effect.estimate > 0
    near, far = sorted([abs(effect.interval.low), abs(effect.interval.high)])
    # Fine enough that the near end of the range never rounds to zero.
    precision = max(min((far - near) / 2, near * 10), far / 1000)
    size, low, high = (_amount(x, metric, precision) for x in (abs(effect.estimate), near, far))

    if level.randomised:
        change = f"{'raises' if rises else 'lowers'} {_name(metric)} by {size}{_unit(metric)}"
    else:
        change = f"goes with {'a rise' if rises else 'a drop'} of {size}{_unit(metric)}"
        change += f" in {_name(metric)}"
    sentence = (
        f"{_subject(level)} {change} (95% range {low} to {high}, "
        f"{counted(effect.n_problems, 'problem')})"
    )
    if metric.good_direction:
        is_better = rises == (metric.good_direction == "higher")
        sentence += f", which is {'better' if is_better else 'worse'}"
    if not level.randomised:
        return f"{sentence}. Imported, not randomised here, so the cause may lie elsewhere."
    if is_combined:
        return f"{sentence}. This is an average over the other intentions, not its effect alone."
    return f"{sentence}."


def _no_finding(effects: Sequence[Effect]) -> str:
    if not effects:
        return "Nothing can be said: the study has no factor with two levels, or no metric."
    tested = [effect for effect in effects if effect.interval]
    if not tested:
        estimated = [effect for effect in effects if effect.estimate is not None]
        compared = [effect for effect in effects if effect.n_problems]
        candidates = estimated or compared or effects
        metric = min(candidates, key=_importance).metric
        [(reason, _)] = Counter(e.note for e in candidates if e.metric == metric).most_common(1)
        return f"Nothing can be said yet about {_name(metric)}: {reason}."

    metric = min(tested, key=_importance).metric
    intervals = [e.interval for e in tested if e.metric == metric and e.interval]
    bound = max(max(-interval.low, interval.high) for interval in intervals)
    untested = sum(effect.metric == metric for effect in effects) - len(intervals)
    caveat = f", and {counted(untested, 'level')} had too little data to tell" if untested else ""
    return (
        "No wording made a difference that stands out from chance, but a change in "
        f"{_name(metric)} of up to {_amount(bound, metric, bound)}{_unit(metric)} could have gone "
        f"unnoticed{caveat}."
    )


def _subject(level: Level) -> str:
    if level.factor == REPHRASED and level.randomised:
        return "Compared with the original prompt, plain rephrasing"
    return f"Compared with {level.factor}={level.reference}, {level.node}"


def _name(metric: Measure) -> str:
    return f'"{metric.label}"'


def _amount(value: float, metric: Measure, precision: float) -> str:
    scale = 100 if metric.is_share else 1
    return f"{value * scale:,.{decimals_for(precision * scale)}f}"


def _unit(metric: Measure) -> str:
    return " percentage points" if metric.is_share else ""
