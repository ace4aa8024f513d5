"""The process that answers one of the console's queries: JSON in, JSON out."""

import csv
import io
import json
import resource
import signal
import sys
from dataclasses import asdict
from pathlib import Path

import duckdb

from warehouse.console import Answer, Limits
from warehouse.errors import ExplainedError
from warehouse.query import user_query
from warehouse.values import as_csv_cell, as_json, as_text, distinct_names

_SHOWN_ROWS = 1000
_SHOWN_CELLS = 300_000
_SHOWN_CHARACTERS = 1000
_LONGEST_ERROR = 2000


def main() -> None:
    path, sql, given = json.load(sys.stdin)
    limits = Limits(**given)
    _confine(limits)
    # DuckDB's own limit gives the clearer message, but leaves out strings and lists being built.
    settings = {"memory_limit": f"{limits.megabytes // 2}MB", "threads": "2", "temp_directory": ""}
    try:
        with user_query(Path(path), sql, settings) as result:
            reply = asdict(_collect(result, limits))
    except ExplainedError as error:
        reply = {"what": error.what[:_LONGEST_ERROR], "fix": error.fix}
    sys.stdout.write(json.dumps(reply))


def _confine(limits: Limits) -> None:
    # The kernel ends the process at the alarm, whatever it is doing and even if the server is gone.
    signal.setitimer(signal.ITIMER_REAL, limits.seconds)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce it.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.megabytes << 20,) * 2)


def _collect(result: duckdb.DuckDBPyConnection, limits: Limits) -> Answer:
    columns = distinct_names([column[0] for column in result.description])
    first_rows: list[list[object]] = []
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(as_csv_cell, columns))
    n_rows = 0
    for row in iter(result.fetchone, None):
        kept = file.tell()
        writer.writerow(map(as_csv_cell, row))
        if n_rows == limits.rows or file.tell() > limits.characters:
            file.truncate(kept)
            return Answer(columns, first_rows, file.getvalue(), n_rows, is_complete=False)
        n_rows += 1
        if n_rows <= min(_SHOWN_ROWS, _SHOWN_CELLS // len(columns)):
            first_rows.append(list(map(_shown, row)))
    return Answer(columns, first_rows, file.getvalue(), n_rows, is_complete=True)


def _shown(value: object) -> object:
    if not isinstance(plain := as_json(value), str | list | dict):
        return plain
    text = as_text(plain)
    return text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)


if __name__ == "__main__":
    main()
