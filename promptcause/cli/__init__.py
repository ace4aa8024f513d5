"""The command line: it parses and prints, and leaves the work to the layers below."""

import io
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from promptcause.cli.interrupts import stopping_at_ctrl_c
from promptcause.cli.parser import build_parser
from promptcause.cli.printing import printable
from warehouse.errors import ExplainedError, explaining_a_full_disk, explaining_a_lack_of_memory

_WHERE_WE_WRITE = "the study's folder, the temporary folder (TMPDIR), or the command's output"


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with (
            stopping_at_ctrl_c(),
            explaining_a_lack_of_memory(),
            explaining_a_full_disk(_WHERE_WE_WRITE),
        ):
            arguments = build_parser().parse_args(argv)
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")  # Models write any character.
            arguments.command(arguments)
            sys.stdout.flush()
    except ExplainedError as error:
        _finish(sys.stdout)
        _finish(sys.stderr, f"Error: {printable(str(error))}\n")
        return error.exit_status
    except BrokenPipeError:  # As in `promptcause sql ... | head`.
        _finish(sys.stdout)
    return 0


def _finish(stream: TextIO, last_words: str = "") -> None:
    """What cannot be written is dropped, or Python would try again and change the exit status."""
    try:
        stream.write(last_words)
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
