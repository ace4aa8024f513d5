"""Asking before a model is downloaded."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TypeVar

from promptcause.cli.printing import printable

Result = TypeVar("Result")


def add_download(parser: ArgumentParser, *other_names: str) -> None:
    parser.add_argument(
        "--download",
        *other_names,
        action="store_true",
        help="download a missing model without asking",
    )


def asking_to_download(arguments: Namespace, attempt: Callable[[bool], Result]) -> Result:
    """Call `attempt` with whether it may download. Away from a terminal, nobody can be asked."""
    from promptcause.workflows.trial_costs import DownloadNeededError

    try:
        return attempt(arguments.download)
    except DownloadNeededError as error:
        if not sys.stdin.isatty():
            raise
        question = f"Download {' and '.join(error.models)}? It can take gigabytes. [y/N] "
        print(printable(question), end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
    return attempt(True)
