"""A what-if's rows on standard output, and what a reader must know beside them."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis.baselines import Baselines
from analysis.whatif.answers import Answer, Change
from promptcause.cli.amounts import change_cells, score_cell, unit_cell
from promptcause.cli.printing import print_rows, printable

if TYPE_CHECKING:
    from promptcause.workflows.trials import Change as Outcome

_PATHS_IN_A_CELL = 2
_ONE_TRIAL = "The observed change rests on one problem and a few samples, so it has no interval."
_OBSERVED = ("original", "outcome", "observed_change")

Cells = dict[str, object]


def print_answer(
    answer: Answer, baselines: Baselines, output_format: str, outcomes: Sequence["Outcome"] = ()
) -> None:
    """`outcomes` are those of a trial of the same wording, and stand beside the predictions."""
    names = ["change", "ci_low", "ci_high", *["range_low", "range_high"] * bool(answer.prompt)]
    measured = {
        (each.model, each.metric): (each.original, each.outcome, each.change) for each in outcomes
    }
    rows: list[Cells] = []
    footnotes: dict[str, int] = {}
    for change in answer.changes:
        key = (change.model, change.metric.name)
        numbers = {name: getattr(change, name) for name in names} | {"baseline": baselines.get(key)}
        if outcomes:
            numbers |= zip(_OBSERVED, measured.get(key, (None, None, None)), strict=True)
        cells = (
            _in_a_table(change, numbers, footnotes)
            if output_format == "table"
            else _in_full(change, numbers)
        )
        rows.append({"model": change.model, "metric": change.metric.name, **cells})
    columns = list(rows[0]) if rows else ["model", "metric", *names]
    print_rows(columns, [list(row.values()) for row in rows], output_format)
    for footnote, number in footnotes.items():
        print(printable(f"[{number}] {footnote}"))
    sys.stdout.flush()
    lines = [
        f"Changes are against {answer.against}.",
        *answer.notes,
        *[_ONE_TRIAL] * bool(outcomes),
    ]
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def _in_full(change: Change, numbers: dict[str, float | None]) -> Cells:
    paths = [
        {
            name: getattr(route, name)
            for name in ("causes", "feature", "change", "ci_low", "ci_high")
        }
        for route in change.routes
    ]
    return {
        **numbers,
        "outside_data": "; ".join(change.outside) or None,
        "note": change.note,
        "paths": paths,
    }


def _in_a_table(
    change: Change, numbers: dict[str, float | None], footnotes: dict[str, int]
) -> Cells:
    """Remarks are long and recur from row to row, so a table numbers them."""
    metric = change.metric
    changes = [name for name in numbers if name not in ("baseline", *_OBSERVED)]
    cells: Cells = dict(zip(changes, change_cells(metric, *map(numbers.get, changes)), strict=True))
    cells["unit"] = unit_cell(metric)
    for name in (name for name in numbers if name not in changes):
        cells[name] = (
            change_cells(metric, numbers[name], None, None)[0]
            if name == "observed_change"
            else score_cell(metric, numbers[name])
        )
    remarks = change.note.split("; ") if change.note else []
    remarks += [f"outside the data: {phrase}" for phrase in change.outside]
    marks = [footnotes.setdefault(remark, len(footnotes) + 1) for remark in remarks]
    return cells | {
        "through": ", ".join(
            f"{route.feature} {change_cells(metric, route.change, None, None)[0]}"
            for route in change.routes[:_PATHS_IN_A_CELL]
        ),
        "note": "cannot predict " * (change.change is None) + "".join(f"[{n}]" for n in marks),
    }
