"""Run the bundled study from its recorded replies, print its findings, and serve the dashboard."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from promptcause.cli.interrupts import leave_ctrl_c_to_the_server
from promptcause.cli.summary import print_summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=Path("promptcause-demo"),
        help="the folder to put it in (default: %(default)s)",
    )
    parser.add_argument("--no-serve", action="store_true", help="stop after the findings")


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.demo import run_demo

    if shortfall := run_demo(arguments.study):
        raise shortfall
    print_summary(arguments.study)
    if not arguments.no_serve:
        from dashboard.server import serve
        from warehouse.reading import find_warehouse

        print(flush=True)
        leave_ctrl_c_to_the_server()
        serve(find_warehouse(arguments.study), "127.0.0.1", None)
