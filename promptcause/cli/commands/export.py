"""Write every sample to a table, and print the [[imports]] section that reads it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from promptcause.cli.arguments import add_study
from promptcause.cli.printing import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument(
        "-o",
        dest="output",
        metavar="FILE",
        type=Path,
        required=True,
        help="a .parquet, .csv or .jsonl file",
    )


def execute(arguments: Namespace) -> None:
    from promptcause.workflows.export import export_study
    from warehouse.reading import find_warehouse

    print(printable(export_study(find_warehouse(arguments.study), arguments.output)))
