"""Reading JSON, JSON Lines, Parquet and Arrow files, each record with its place for errors."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingest.limits import DIGITS, FILE, NESTING, RECORD, WHOLE_FILE, check_expansion
from warehouse.errors import BadInputError, UserError, located

Record = tuple[str, Any]
ENDINGS = (".jsonl", ".jsonl.gz", ".json", ".json.gz", ".parquet", ".arrow")
_BYTES_IN_A_READ = 1 << 20


def read_record_file(path: Path) -> Iterator[Record]:
    try:
        with located(path):
            FILE.check(path.stat().st_size, "this file")
            yield from _read_file(path)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise UserError(
            f"this file cannot be read: {error}.",
            where=path,
            fix=f"save it whole, in UTF-8, as one of {', '.join(ENDINGS)}.",
        ) from error


def json_value(text: str, subject: str) -> Any:
    """Parse JSON as deep as Python can. What is used of it must still pass `check_value`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise NESTING.error(f"the nesting of {subject}") from None
    except ValueError:
        raise DIGITS.error(f"a number in {subject}") from None


def _read_file(path: Path) -> Iterator[Record]:
    name = path.name.lower()
    if name.endswith((".parquet", ".arrow")):
        rows = _read_arrow(path)
        yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
        return
    size = _unpacked_size(path) if name.endswith(".gz") else path.stat().st_size
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
        # Some tools write one indented array, and still end its name in .jsonl.
        is_array = file.read(1) == "["
        file.seek(0)
        if is_array or name.endswith((".json", ".json.gz")):
            WHOLE_FILE.check(size, "this JSON document")
            document = _parse(file.read(), path, first_line=1)
            rows = iter(document if isinstance(document, list) else [document])
            yield from ((f"{path}, record {number}", row) for number, row in enumerate(rows, 1))
            return
        for number, line in enumerate(iter(lambda: file.readline(RECORD.most + 1), ""), 1):
            if len(line) > RECORD.most:
                raise RECORD.error(f"line {number}")
            if line := line.rstrip():
                yield f"{path}, line {number}", _parse(line, path, first_line=number)


def _unpacked_size(path: Path) -> int:
    """Unpack it without keeping anything, since gzip's own figure wraps round at 4 GB."""
    packed, size = path.stat().st_size, 0
    with gzip.open(path) as file:
        while chunk := file.read(_BYTES_IN_A_READ):
            check_expansion(packed, size := size + len(chunk))
    return size


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return json_value(text, "this JSON")
    except BadInputError as error:
        raise UserError(error.what, where=f"{path}, line {first_line}", fix=error.fix) from error
    except json.JSONDecodeError as error:
        raise UserError(
            f"this is not valid JSON: {error.msg}.",
            where=f"{path}, line {first_line + error.lineno - 1}, column {error.colno}",
            fix="correct it. A .jsonl file holds one object a line, and a .json file one array.",
        ) from error


def _read_arrow(path: Path) -> Iterator[Any]:
    from pyarrow import ipc, parquet

    is_parquet = path.suffix.lower() == ".parquet"
    size = 0
    for batch in (
        parquet.ParquetFile(path).iter_batches(64) if is_parquet else ipc.open_stream(path)
    ):
        FILE.check(size := size + batch.nbytes, "what this file expands to")
        if batch.nbytes > RECORD.most:
            RECORD.check(max(batch.slice(n, 1).nbytes for n in range(len(batch))), "a row")
        yield from batch.to_pylist()
