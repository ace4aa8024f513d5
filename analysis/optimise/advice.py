"""A comparison of arms in plain words."""

from collections.abc import Collection

from analysis.optimise.arms import Arm, Comparison, is_shown
from analysis.phrases import amount, counted, listed, quoted, unit
from analysis.study import REPHRASED, Measure

NOT_RECOMMENDED = "Not recommended: "


def sentence(comparison: Comparison, helpful: Collection[str] = ()) -> str:
    """Say which wording to use, and why. `helpful` levels are the whole study's findings."""
    arm, metric = comparison.recommended, comparison.metric
    interval = arm.gain.interval
    if interval is None or arm.gain.value is None:
        best = max(comparison.rivals, key=comparison.merit)
        return (
            f"For {quoted(metric)}, keep {_original(comparison)}. The alternative, "
            f"{_listing(best)}, is not recommended: {best.objection}.{_raw_loss(best, metric)}"
            + _despite(comparison, helpful)
        )
    precision = max((interval.high - interval.low) / 2, abs(arm.gain.value) / 100)
    value, low, high = (
        amount(number, metric, precision, signed=True)
        for number in (arm.gain.value, interval.low, interval.high)
    )
    how = "Measured with fresh programs" if arm.is_confirmed else "Predicted"
    problems = counted(arm.gain.n_problems, "held-out problem")
    if not (comparison.is_split or arm.is_confirmed):
        how, problems = "Measured", counted(arm.gain.n_problems, "problem")
    return (
        f"For {quoted(metric)}, use {_listing(arm)}. {how} on {problems}, the change from "
        f"{_original(comparison)} is {value}{unit(metric)} (95% interval {low} to {high})."
        + _what_a_prediction_assumes(comparison, arm)
        + "".join(f" {caveat}" for caveat in _caveats(comparison, arm))
    )


def _what_a_prediction_assumes(comparison: Comparison, arm: Arm) -> str:
    """The levels of a single factor never combine, so there is nothing to assume about them."""
    if arm.is_confirmed or len(comparison.references) < 2:
        return ""
    return " That interval is not a measurement, and can be too narrow where levels do not add up."


def _despite(comparison: Comparison, helpful: Collection[str]) -> str:
    """Half of the problems can fail to show what all of them do, and must not seem to deny it."""
    sign = comparison.metric.sign
    is_settled = any(
        arm.is_confirmed or arm.guards or is_shown(arm.gain, sign) or is_shown(arm.gain, -sign)
        for arm in comparison.rivals
    )
    if not helpful or is_settled or not comparison.is_split:
        return ""
    return (
        f" All the problems together do show a gain for {listed(sorted(helpful), 3)}: see the "
        "findings. Half of them are too few to choose a wording and score it too."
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
    where = " on the held-out half" * (comparison.is_split or arm.is_confirmed)
    caveats = [
        f"The guard {guard.name} could not be judged{where}: {change.note}."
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
