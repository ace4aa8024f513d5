"""Write the findings and every figure to one HTML file that needs no network."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from promptcause.cli.arguments import add_study
from promptcause.cli.printing import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument(
        "-o", dest="output", metavar="FILE", type=Path, help="default: report.html in the study"
    )
    parser.add_argument(
        "--figures",
        metavar="DIR",
        type=Path,
        help="also write each figure as SVG and each table as LaTeX, with its CSV, to this folder",
    )


def execute(arguments: Namespace) -> None:
    from dashboard.report import write_report
    from warehouse.reading import find_warehouse

    warehouse = find_warehouse(arguments.study)
    output = arguments.output or warehouse.parent / "report.html"
    write_report(warehouse, output, arguments.figures)
    print(printable(f"The report is in {output}."))
    if arguments.figures:
        print(printable(f"The figures and tables are in {arguments.figures}."))
