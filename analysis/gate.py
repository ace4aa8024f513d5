"""Whether a level is shown to be no worse than its reference, give or take a margin.

This is a test of non-inferiority on the experiment's own 95% interval. So a level that is worse by
more than the margin passes at most 2.5% of the time, and one that is not is called worse as rarely.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from scipy import special

from analysis.phrases import counted
from analysis.power import POWER
from analysis.study import MIN_PROBLEMS, TOLERATED_GAP, Measure

Word = Literal["better", "no worse", "inconclusive", "worse"]

# How much narrower than its distance from the margin an interval must be, to clear it that often.
_HEADROOM = float(1 + special.ndtri(POWER) / special.ndtri(0.975))
_MOST_PROBLEMS = 10**7


@dataclass(frozen=True)
class Evidence:
    """One model's row of `results.effects`, and some counts behind it."""

    model: str
    effect: float | None
    ci_low: float | None
    ci_high: float | None
    note: str | None
    n_problems: int  # that have both the level and the reference
    n_lower: int  # of those, where a prompt of the level scored below one of the reference
    n_higher: int
    n_varying: int
    lost_gap: float = 0.0  # between the two, in the share of samples that went unmeasured


class Verdict(NamedTuple):
    model: str
    verdict: Word
    effect: float | None
    ci_low: float | None
    ci_high: float | None
    n_problems: int
    problems_needed: int | None
    """Roughly, in all, to decide four times in five if the effect is what it now seems."""
    note: str | None


def judge(evidence: Evidence, metric: Measure, margin: float) -> Verdict:
    differing = "the two never scored differently"
    if evidence.n_varying:
        differing = f"the metric differs in only {counted(evidence.n_varying, 'problem')}"
    if evidence.ci_low is not None and evidence.n_varying < MIN_PROBLEMS:
        # Other levels vary enough to earn it an interval, but that says nothing about these two.
        evidence = replace(evidence, ci_low=None, ci_high=None, note=differing)
    low, high, note = evidence.ci_low, evidence.ci_high, evidence.note
    n = evidence.n_problems
    if low is None and evidence.effect is not None and metric.is_share and n:
        low, high = _exact_bounds(evidence, metric.sign, evidence.effect)
        note = f"exact bounds: {differing}"

    def verdict(word: Word, needed: int | None = None, why: str | None = note) -> Verdict:
        return Verdict(evidence.model, word, evidence.effect, low, high, n, needed, why)

    if low is None or high is None:
        return verdict("inconclusive", _problems_needed(evidence, metric, margin))
    least, most = sorted(metric.sign * end for end in (low, high))
    if most < -margin:
        return verdict("worse")
    if least < -margin:
        why = "it is worse, but perhaps by less than the margin" if most < 0 else note
        return verdict("inconclusive", _problems_needed(evidence, metric, margin), why)
    # The samples that only one side lost could hide a harm, which in a share is as large as they.
    hidden = evidence.lost_gap * metric.is_share
    if evidence.lost_gap > TOLERATED_GAP or least - hidden < -margin:
        why = f"one side has {evidence.lost_gap:.1%} more of its samples unmeasured than the other"
        return verdict("inconclusive", why=why)
    return verdict("better" if least - hidden > 0 else "no worse")


def _exact_bounds(evidence: Evidence, sign: int, effect: float) -> list[float]:
    """A share moves by at most 1 in a problem, so few changed problems mean a small effect.

    And a large loss on them is a loss, however few they are.
    """
    n = evidence.n_problems
    n_harmed, n_helped = (evidence.n_lower, evidence.n_higher)[::sign]
    n_lost = min(max(-sign * effect * n, 0), n_harmed)  # as if in whole problems
    least_loss = 1 - _most_share(n - n_lost, n)
    ends = -_most_share(n_harmed, n), _most_share(n_helped, n) - least_loss
    return sorted(sign * end for end in ends)


def _most_share(count: float, n: float) -> float:
    """Return the upper end of Clopper and Pearson's 95% interval."""
    return float(special.betaincinv(count + 1, n - count, 0.975)) if count < n else 1.0


def _problems_needed(evidence: Evidence, metric: Measure, margin: float) -> int | None:
    """Return None where no number would do, or the data give no hint of one."""
    n = evidence.n_problems
    if evidence.effect is None or not n:
        return None
    distance = abs(metric.sign * evidence.effect + margin)
    if evidence.ci_low is not None and evidence.ci_high is not None:
        needed = _to_narrow((evidence.ci_high - evidence.ci_low) / 2, distance, n)
    else:
        needed = MIN_PROBLEMS * n / evidence.n_varying if evidence.n_varying else math.inf
        if metric.is_share:
            widest = float(special.ndtri(0.975)) * math.sqrt(evidence.n_varying) / n
            harmed = evidence.n_lower if metric.sign > 0 else evidence.n_higher
            needed = max(needed, _to_narrow(widest, distance, n))
            needed = min(needed, _to_bound(harmed / n, margin, n))
    return _rounded_up(max(needed, n + 1)) if needed < _MOST_PROBLEMS else None


def _rounded_up(count: float) -> int:
    """It rests on a noisy effect, so 264 is given as 300, and 1,234 as 1,500."""
    step = max(10 ** math.floor(math.log10(count)) // 2, 1)
    return int(math.ceil(count / step) * step)


def _to_narrow(half_width: float, distance: float, n: int) -> float:
    return n * (_HEADROOM * half_width / distance) ** 2 if distance else math.inf


def _to_bound(harmed_share: float, margin: float, n: float) -> float:
    """Return the problems at which the exact bound would pass, with as large a share harmed."""
    while _most_share(harmed_share * n, n) > margin and n < _MOST_PROBLEMS:
        n *= 1.01
    return n
