"""The commands' arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path

from promptcause.cli import commands
from promptcause.cli.printing import FORMATS
from promptcause.workflows.stages import STAGES


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="promptcause",
        description="Find out which wording of a programming task makes an LLM write better code.",
        epilog="Exit status: 0 done, 1 a test failed, 2 you can fix it, 3 stopped and resumable.",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(
        command: Callable[[argparse.Namespace], None], *, reads_only: bool = False
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(
            command.__name__, help=command.__doc__, description=command.__doc__
        )
        subparser.set_defaults(command=command)
        meaning = "the study's folder" + ", or a .duckdb file" * reads_only
        subparser.add_argument("study", metavar="DIR", type=Path, help=meaning)
        return subparser

    add(commands.init)

    plan = add(commands.plan)
    plan.add_argument("--format", choices=FORMATS, default="table")

    run = add(commands.run)
    run.add_argument(
        "--pilot", metavar="N", type=_at_least_one, help="solve only N of the problems"
    )
    run.add_argument("--until", choices=STAGES, default=STAGES[-1], help="the last stage to do")

    sql = add(commands.sql, reads_only=True)
    sql.add_argument("query", metavar="QUERY", help="DuckDB SQL")
    sql.add_argument("--format", choices=FORMATS, default="table")

    dbt = add(commands.dbt)
    dbt.add_argument("arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="such as: build")

    dashboard = add(commands.dashboard, reads_only=True)
    dashboard.add_argument(
        "--port", metavar="P", type=_port, help="default: the first free from 8501"
    )
    dashboard.add_argument("--host", metavar="H", default="127.0.0.1", help="a loopback address")

    export = add(commands.export, reads_only=True)
    export.add_argument(
        "-o",
        dest="output",
        metavar="FILE",
        type=Path,
        required=True,
        help="a .parquet, .csv or .jsonl file",
    )
    return parser


def _at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError("give a port, from 1 to 65535")
    return int(text)
