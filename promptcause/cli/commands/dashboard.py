"""Serve the dashboard."""

from argparse import ArgumentParser, Namespace

from promptcause.cli.arguments import add_study, port_number
from promptcause.cli.interrupts import leave_ctrl_c_to_the_server


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser, reads_only=True)
    parser.add_argument(
        "--port", metavar="P", type=port_number, help="default: the first free from 8501"
    )
    parser.add_argument(
        "--host",
        metavar="H",
        default="127.0.0.1",
        help="any but loopback needs a secret in PROMPTCAUSE_DASHBOARD_SECRET",
    )


def execute(arguments: Namespace) -> None:
    from dashboard.server import serve
    from warehouse.reading import find_warehouse

    leave_ctrl_c_to_the_server()
    serve(find_warehouse(arguments.study), arguments.host, arguments.port)
