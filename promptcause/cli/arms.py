"""The optimiser's arms for people: their table, their guards, the advice and the text to paste."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from analysis.optimise.advice import NOT_RECOMMENDED
from analysis.study import Measure
from promptcause.cli.amounts import change_cells, score_cell, unit_cell
from promptcause.cli.printing import print_rows, printable
from promptcause.cli.summary import print_advice
from promptcause.workflows.recommendations import Recommendation

_CHANGE = ("effect", "ci_low", "ci_high")
_ARM_COLUMNS = (
    *("model", "metric", "arm", "levels", *_CHANGE),
    *("unit", "baseline", "predicted", "confirmed", "recommended"),
)
_GUARD_COLUMNS = ("model", "guard", "arm", *_CHANGE, "unit", "suffers")
_TEXTS = {
    "instruction": "Have the rephraser rewrite each task's prose with this",
    "system": "Give the coder this system message",
    "template": "Wrap each task in this template",
}


def print_arms(arms: Sequence[Recommendation], metrics: Mapping[str, Measure]) -> None:
    print_rows(_ARM_COLUMNS, [_arm_row(arm, metrics[arm.metric]) for arm in arms], "table")
    if guards := [row for arm in arms for row in _guard_rows(arm, metrics)]:
        print()
        print_rows(_GUARD_COLUMNS, guards, "table")
    for model in dict.fromkeys(arm.model for arm in arms):
        own = [arm for arm in arms if arm.model == model]
        [best] = [arm for arm in own if arm.recommended]
        print_advice(model, advice_on(own, best))
        for column, purpose in _TEXTS.items():
            if best.levels and (text := getattr(best, column)) and text != "{prompt}":
                print(f"\n{purpose}:\n\n{printable(text)}")


def advice_on(arms: Sequence[Recommendation], best: Recommendation) -> Iterator[str]:
    """The arms often share a reason or a caveat, which is said once."""
    yield (advice := best.sentence or "")
    others = {str(arm.levels): arm for arm in reversed(arms) if arm.levels != best.levels}
    arms_of: dict[str, list[str]] = defaultdict(list)
    for arm in reversed(others.values()):
        for remark in re.split(r"(?<=\.) ", arm.note) if arm.note else ():
            arms_of[remark].append(arm.arm)
    for remark, names in arms_of.items():
        if remark.removeprefix(NOT_RECOMMENDED) not in advice:
            yield f"{' and '.join(names)}: {remark}"
        elif len(names) > 1:
            yield "The same goes for the other alternative."
    if best.levels and best.predicted and (best.instruction or best.template):
        yield "Add --confirm to measure the prediction with fresh programs."


def _arm_row(arm: Recommendation, metric: Measure) -> list[object]:
    levels = " + ".join(f"{factor}={level}" for factor, level in arm.levels.items())
    return [
        *(arm.model, arm.metric, arm.arm, levels),
        *change_cells(metric, arm.effect, arm.ci_low, arm.ci_high),
        *(unit_cell(metric), score_cell(metric, arm.baseline)),
        *(arm.predicted, arm.confirmed, arm.recommended),
    ]


def _guard_rows(arm: Recommendation, metrics: Mapping[str, Measure]) -> Iterator[list[object]]:
    for guard in arm.guards:
        metric = metrics[guard["metric"]]
        cells = change_cells(metric, *(guard[name] for name in _CHANGE))
        suffers = "unknown" if guard["ci_low"] is None else guard["suffers"]
        yield [arm.model, metric.name, arm.arm, *cells, unit_cell(metric), suffers]
