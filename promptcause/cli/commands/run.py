"""Bring the study up to date, and print its findings."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from promptcause.cli.arguments import add_study, at_least_one
from promptcause.cli.summary import print_summary
from promptcause.workflows.stages import STAGES


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument(
        "--pilot", metavar="N", type=at_least_one, help="solve only N of the problems"
    )
    parser.add_argument("--until", choices=STAGES, default=STAGES[-1], help="the last stage to do")


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.run import run_study

    shortfall = run_study(arguments.study, until=arguments.until, pilot=arguments.pilot)
    if arguments.until == STAGES[-1]:
        with suppress(BrokenPipeError):  # The status must tell of a shortfall all the same.
            print_summary(arguments.study)
    if shortfall:
        raise shortfall
