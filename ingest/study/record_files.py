"""Reading JSON, JSON Lines, Parquet and Arrow files, each record with its place for errors."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warehouse.errors import UserError

Record = tuple[str, Any]
ENDINGS = (".jsonl", ".jsonl.gz", ".json", ".json.gz", ".parquet", ".arrow")


def read_record_file(path: Path) -> Iterator[Record]:
    try:
        yield from _read_file(path)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise UserError(
            f"this file cannot be read: {error}.",
            where=path,
            fix=f"save it whole, in UTF-8, as one of {', '.join(ENDINGS)}.",
        ) from error


def _read_file(path: Path) -> Iterator[Record]:
    name = path.name.lower()
    if name.endswith((".parquet", ".arrow")):
        rows = _read_arrow(path)
        yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
        return
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
        # Some tools write one indented array, and still end its name in .jsonl.
        is_array = file.read(1) == "["
        file.seek(0)
        if is_array or name.endswith((".json", ".json.gz")):
            document = _parse(file.read(), path, first_line=1)
            rows = iter(document if isinstance(document, list) else [document])
            yield from ((f"{path}, record {number}", row) for number, row in enumerate(rows, 1))
            return
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"{path}, line {number}", _parse(line.rstrip(), path, first_line=number)


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"this is not valid JSON: {error.msg}.",
            where=f"{path}, line {first_line + error.lineno - 1}, column {error.colno}",
            fix="correct it. A .jsonl file holds one object a line, and a .json file one array.",
        ) from error


def _read_arrow(path: Path) -> Iterator[Any]:
    from pyarrow import ipc, parquet

    is_parquet = path.suffix.lower() == ".parquet"
    for batch in (
        parquet.ParquetFile(path).iter_batches(64) if is_parquet else ipc.open_stream(path)
    ):
        yield from batch.to_pylist()
