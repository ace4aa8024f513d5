"""Show what a run would cost and what it could detect, without spending anything."""

import sys
from argparse import ArgumentParser, Namespace

from promptcause.cli.arguments import add_format, add_study
from promptcause.cli.printing import print_rows, printable


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_format(parser)


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.plan import Estimate, plan_study

    estimates, notes = plan_study(arguments.study)
    print_rows(Estimate._fields, estimates, arguments.format)
    print(*map(printable, notes), sep="\n", file=sys.stderr)
