"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from promptcause.cli.printing import FORMATS


def add_study(parser: ArgumentParser, *, reads_only: bool = False) -> None:
    meaning = "the study's folder" + ", or a .duckdb file" * reads_only
    parser.add_argument("study", metavar="DIR", type=Path, help=meaning)


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table", help="default: table")


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def port_number(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise ArgumentTypeError("give a port, from 1 to 65535")
    return int(text)
