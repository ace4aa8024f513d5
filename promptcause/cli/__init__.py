"""The command line: it parses and prints, and leaves the work to the layers below."""

import io
import os
import sys
from collections.abc import Sequence

from promptcause.cli.parser import build_parser
from promptcause.cli.printing import printable
from warehouse.errors import ExplainedError, StoppedError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Models write any character, in any locale.
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except ExplainedError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return error.exit_status
    except (KeyboardInterrupt, RuntimeError) as error:
        if (
            isinstance(error, RuntimeError) and str(error) != "Query interrupted"
        ):  # Ctrl-C in DuckDB.
            raise
        print("Stopped. Finished work is kept, and the next run continues it.", file=sys.stderr)
        return StoppedError.exit_status
    except BrokenPipeError:  # As in `promptcause sql ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
