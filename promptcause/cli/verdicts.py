"""A gate's verdict as a line for the reader of a CI log."""

from analysis.gate import Verdict
from analysis.phrases import amount, score, unit
from analysis.study import Measure
from promptcause.cli.amounts import change_cells


def in_words(verdict: Verdict, baseline: float | None, metric: Measure, margin: float) -> str:
    opening = f"{verdict.model}: {verdict.verdict}."
    if verdict.effect is None:
        return opening
    effect, low, high = change_cells(metric, verdict.effect, verdict.ci_low, verdict.ci_high)
    interval = f"95% interval {low} to {high}" if low else "no interval"
    start = "" if baseline is None else f" from a baseline of {score(baseline, metric)}"
    return (
        f"{opening} {metric.name} changes by {effect}{unit(metric)} ({interval}){start}, and you "
        f"accept a loss of {amount(margin, metric, margin)}."
    )
