"""A what-if's rows on standard output, and what a reader must know beside them."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis.whatif.answers import Answer, Change
from promptcause.cli.printing import print_rows, printable

if TYPE_CHECKING:
    from promptcause.workflows.trials import Change as Outcome

_PATHS_IN_A_CELL = 2
_ONE_TRIAL = "The observed change rests on one problem and a few samples, so it has no interval."

Cells = dict[str, object]


def print_answer(answer: Answer, output_format: str, outcomes: Sequence["Outcome"] = ()) -> None:
    """`outcomes` are those of a trial of the same wording, and stand beside the predictions."""
    rows = [_numbers(change, has_range=answer.prompt is not None) for change in answer.changes]
    measured = {
        (each.model, each.metric): (each.original, each.outcome, each.change) for each in outcomes
    }
    for row, change in zip(rows, answer.changes, strict=True) if outcomes else ():
        found = measured.get((change.model, change.metric.name), (None, None, None))
        row |= zip(("original", "outcome", "observed_change"), found, strict=True)
    footnotes: dict[str, int] = {}
    for row, change in zip(rows, answer.changes, strict=True):
        row |= _in_a_table(change, footnotes) if output_format == "table" else _in_full(change)
    columns = list(rows[0]) if rows else ["model", "metric", "change", "ci_low", "ci_high"]
    print_rows(columns, [[row.get(name) for name in columns] for row in rows], output_format)
    for footnote, number in footnotes.items():
        print(printable(f"[{number}] {footnote}"))
    sys.stdout.flush()
    lines = [
        f"Changes are against {answer.against}.",
        *answer.notes,
        *[_ONE_TRIAL] * bool(outcomes),
    ]
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def _numbers(change: Change, *, has_range: bool) -> Cells:
    names = ["change", "ci_low", "ci_high", *["range_low", "range_high"] * has_range]
    cells: Cells = {"model": change.model, "metric": change.metric.name}
    return cells | {name: getattr(change, name) for name in names}


def _in_full(change: Change) -> Cells:
    paths = [
        {
            name: getattr(route, name)
            for name in ("causes", "feature", "change", "ci_low", "ci_high")
        }
        for route in change.routes
    ]
    return {"outside_data": "; ".join(change.outside) or None, "note": change.note, "paths": paths}


def _in_a_table(change: Change, footnotes: dict[str, int]) -> Cells:
    """Remarks are long and recur from row to row, so a table numbers them."""
    remarks = [change.note] if change.note else []
    remarks += [f"outside the data: {phrase}" for phrase in change.outside]
    numbers = [footnotes.setdefault(remark, len(footnotes) + 1) for remark in remarks]
    routes = change.routes[:_PATHS_IN_A_CELL]
    return {
        "through": ", ".join(f"{route.feature} {route.change:+.2g}" for route in routes),
        "note": "cannot predict " * (change.change is None) + "".join(f"[{n}]" for n in numbers),
    }
