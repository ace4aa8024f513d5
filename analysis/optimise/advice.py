"""A comparison of arms in plain words."""

from analysis.optimise.arms import Arm, Comparison
from analysis.phrases import amount, counted, quoted, unit
from analysis.study import REPHRASED, Measure

NOT_RECOMMENDED = "Not recommended: "


def sentence(comparison: Comparison) -> str:
    """Say which wording to use, and on what grounds."""
    arm, metric = comparison.recommended, comparison.metric
    interval = arm.gain.interval
    if interval is None or arm.gain.value is None:
        best = max(comparison.rivals, key=comparison.merit)
        return (
            f"For {quoted(metric)}, keep {_original(comparison)}. The alternative, "
            f"{_listing(best)}, is not recommended: {best.objection}.{_raw_loss(best, metric)}"
        )
    precision = max((interval.high - interval.low) / 2, abs(arm.gain.value) / 100)
    value, low, high = (
        amount(number, metric, precision, signed=True)
        for number in (arm.gain.value, interval.low, interval.high)
    )
    how = "Measured with fresh programs" if arm.is_confirmed else "Predicted"
    return (
        f"For {quoted(metric)}, use {_listing(arm)}. {how} on "
        f"{counted(arm.gain.n_problems, 'held-out problem')}, the change from "
        f"{_original(comparison)} is {value}{unit(metric)} (95% interval {low} to {high})."
        + "".join(f" {caveat}" for caveat in _caveats(comparison, arm))
    )


def _raw_loss(arm: Arm, metric: Measure) -> str:
    """Without this, a large loss that has no interval would read as a mere lack of data."""
    value = arm.gain.value
    if arm.gain.interval or not value or value * metric.sign > 0:
        return ""
    return f" Its raw change is {amount(value, metric, abs(value), signed=True)}{unit(metric)}."


def note(comparison: Comparison, arm: Arm) -> str | None:
    if arm is comparison.original:
        return None
    objections = [f"{NOT_RECOMMENDED}{arm.objection}."] if arm.objection else []
    return " ".join([*objections, *_caveats(comparison, arm)]) or None


def _caveats(comparison: Comparison, arm: Arm) -> list[str]:
    caveats = [
        f"The guard {guard.name} could not be judged on the held-out half: {change.note}."
        for guard, change in arm.guards.items()
        if change.note
    ]
    if not comparison.is_randomised:
        caveats.append("The levels were imported, and not randomised by promptcause.")
    caveats += [
        f"{measure.name} has no good direction, and higher was taken to be better."
        for measure in (comparison.metric, *arm.guards)
        if measure.good_direction is None
    ]
    return caveats


def _original(comparison: Comparison) -> str:
    """Where nothing is rephrased, what stands as the original is a reference level with a name."""
    if REPHRASED in comparison.references:
        return "the original wording"
    return " + ".join(f"{factor}={level}" for factor, level in comparison.references.items())


def _listing(arm: Arm) -> str:
    return " + ".join(
        "plain rephrasing" if factor == REPHRASED else f"{factor}={level}"
        for factor, level in arm.levels.items()
    )
