"""Find the best wording for a metric, and score it on problems that had no part in the choice."""

from argparse import ArgumentParser, Namespace

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.downloads import add_download, asking_to_download
from promptcause.cli.printing import print_rows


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
    from promptcause.cli.arms import print_arms
    from promptcause.workflows.optimize import metrics_of, optimize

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

    if arguments.format == "table":
        print_arms(rows, metrics_of(arguments.study))
    else:
        print_rows(rows[0]._fields, rows, arguments.format)
