"""Find the best wording for a metric, and score it on problems that had no part in the choice."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.downloads import add_download, asking_to_download
from promptcause.cli.printing import print_rows, printable
from promptcause.cli.summary import print_advice

if TYPE_CHECKING:
    from promptcause.workflows.recommendations import Recommendation

_TABLE_COLUMNS = (
    *("model", "metric", "arm", "levels", "effect", "ci_low", "ci_high"),
    *("confirmed", "recommended", "baseline"),
)
_TEXTS = {
    "instruction": "Have the rephraser rewrite each task's prose with this",
    "system": "Give the coder this system message",
    "template": "Wrap each task in this template",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument("--metric", metavar="M", required=True, help="the metric to improve")
    parser.add_argument("--model", metavar="N", help="only this model")
    parser.add_argument(
        "--guard", metavar="M", action="append", default=[], help="a metric that must not suffer"
    )
    parser.add_argument(
        "--confirm", action="store_true", help="measure the arms with fresh programs, at a price"
    )
    add_download(parser)
    add_format(parser)


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.optimize import optimize

    goal = {"model": arguments.model, "guards": arguments.guard}
    if arguments.confirm:
        from promptcause.workflows.confirmation import confirm

        rows = asking_to_download(
            arguments,
            lambda allowed: confirm(
                arguments.study, arguments.metric, may_download=allowed, **goal
            ),
        )
    else:
        rows = optimize(arguments.study, arguments.metric, **goal)

    if arguments.format != "table":
        print_rows(rows[0]._fields, rows, arguments.format)
        return
    print_rows(_TABLE_COLUMNS, ([getattr(row, c) for c in _TABLE_COLUMNS] for row in rows), "table")
    for model in dict.fromkeys(row.model for row in rows):
        _print_advice([row for row in rows if row.model == model])


def _print_advice(arms: "list[Recommendation]") -> None:
    [best] = [arm for arm in arms if arm.recommended]
    others = [f"{arm.arm}: {arm.note}" for arm in arms if arm.note and arm.levels != best.levels]
    if best.levels and not best.confirmed and (best.instruction or best.template):
        others.append("Add --confirm to measure the prediction with fresh programs.")
    print_advice(best.model, [best.sentence or "", *others])
    for column, purpose in _TEXTS.items():
        if best.levels and (text := getattr(best, column)) and text != "{prompt}":
            print(f"\n{purpose}:\n\n{printable(text)}")
