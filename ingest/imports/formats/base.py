"""What a native format provides, and the pieces that formats share."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ingest.imports.table import Row, Table, column_key
from ingest.study.record_files import Record
from warehouse.keys import key_of

_ID_FIELDS = ("problem_id", "task_id", "question_id")


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Mapping[str, Any]], bool]
    """Is given the file's first record."""
    read: Callable[[Path, Sequence[Record]], Table]
    """Names its cells as a plain table would. A fault of the tool or provider is a null score."""
    archives: Mapping[str, Callable[[Path], Iterable[Record]]] = field(default_factory=dict)
    """Readers, by ending, for kinds of file that only this tool writes."""
    companions: Callable[[Path], Iterable[Path]] = lambda path: ()
    """The other files that `read` looks at."""


def scored_table(rows: list[Row], scores: Iterable[str]) -> Table:
    """Make metrics of the scores that are numbers, and say which were not."""
    table = Table(rows)
    for name in dict.fromkeys(scores):
        values = [value for row in rows if (value := row.cells.get(column_key(name))) is not None]
        if not all(isinstance(value, int | float) and not math.isinf(value) for value in values):
            table.notes.append(f"The score `{name}` is left out, because it is not one number.")
        elif not all(map(math.isnan, values)):
            table.metrics.append(name)
    return table


def problem_id_of(fields: Mapping[str, Any]) -> object:
    """Return a problem's own id, or else a key of its content.

    Its position will not do: two runs would be paired even where their problems differ.
    """
    ids = [fields[name] for name in _ID_FIELDS if fields.get(name) not in (None, "")]
    return ids[0] if ids else key_of(fields)[:12]
