"""Fail unless a level is shown to be no worse than its reference: a gate for CI."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.printing import print_rows, printable
from warehouse.errors import CheckError


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument("--metric", metavar="M", required=True, help="such as `solved`")
    parser.add_argument("--factor", metavar="F", required=True, help="the NAME of [factors.NAME]")
    parser.add_argument("--level", metavar="L", required=True, help="the wording under test")
    parser.add_argument(
        "--margin",
        metavar="X",
        type=float,
        required=True,
        help="the loss that you accept, in the metric's units: for a share, 0.02 is two points",
    )
    parser.add_argument(
        "--fail-on",
        choices=("worse", "inconclusive"),
        default="inconclusive",
        help="the mildest verdict that fails (default: inconclusive)",
    )
    add_format(parser)


def execute(arguments: Namespace) -> None:
    from analysis.gate import Verdict
    from promptcause.cli.verdicts import in_words
    from promptcause.workflows.check import check_level

    metric, verdicts, baselines = check_level(
        arguments.study, arguments.metric, arguments.factor, arguments.level, arguments.margin
    )
    judged = list(zip(verdicts, baselines, strict=True))
    rows = [(*verdict[:-1], baseline, verdict.note) for verdict, baseline in judged]
    with suppress(BrokenPipeError):  # The gate must fail even if nobody reads why.
        print_rows((*Verdict._fields[:-1], "baseline", "note"), rows, arguments.format)
        sys.stdout.flush()
        for verdict, baseline in judged:
            print(printable(in_words(verdict, baseline, metric, arguments.margin)), file=sys.stderr)
    if not (failed := [each for each in verdicts if each.verdict in ("worse", arguments.fail_on)]):
        return
    needed = [each.problems_needed for each in failed]
    if any(each.verdict == "worse" for each in failed):
        fix = "keep the reference wording, or change the new one and run again."
    elif all(needed):
        fix = (
            f"run about {max(filter(None, needed)):,} problems in all, or accept a wider --margin. "
            "If a prompt's programs differ from each other, more `samples` narrow the interval too."
        )
    else:
        fix = "see each row's note; more problems or a wider --margin may decide it."
    raise CheckError(
        f"{arguments.factor}={arguments.level} did not pass on {arguments.metric}: "
        + ", ".join(f"{each.verdict} for {each.model}" for each in failed)
        + ".",
        where=arguments.study,
        fix=fix,
    )
