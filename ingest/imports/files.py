"""The rows of an imported file, under column names without case or surrounding spaces."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from ingest.study.record_files import ENDINGS, read_record_file
from warehouse.errors import UserError
from warehouse.spreadsheets import from_text_cell

_CSV_ENDINGS = (".csv", ".tsv")
_DELIMITERS = ",;\t"
_MAX_ROW_BYTES = 32 << 20


def column_key(name: str) -> str:
    return name.strip().lower()


def read_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row that is not empty, with its place in the file."""
    if not path.name.lower().endswith(_CSV_ENDINGS + ENDINGS):
        raise UserError(
            "this kind of file cannot be imported.",
            where=path,
            fix="save it as Parquet, CSV or JSON Lines, with that ending.",
        )
    is_csv = path.name.lower().endswith(_CSV_ENDINGS)
    for place, record in _read_csv(path) if is_csv else read_record_file(path):
        if not isinstance(record, dict):
            raise UserError("this row is not a JSON object.", where=place, fix="make it one.")
        row = {column_key(name): value for name, value in record.items()}
        if len(row) < len(record):
            raise _repeated_column(place)
        if any(value is not None and value != "" for value in row.values()):
            yield place, row


def _read_csv(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with duckdb.connect() as db:
            header, *rows = _read_table(db, path) or [()]
    except (duckdb.Error, OSError) as error:
        cause = str(error).partition("Possible")[0].removeprefix("Invalid Input Error: ").strip()
        raise UserError(
            f"this CSV file cannot be read: {cause[:600]}",
            where=path,
            fix="save it as UTF-8, with the header first and as many fields in every row.",
        ) from error
    named = [column_key(name) for name in header if name]
    if len(set(named)) < len(named):
        raise _repeated_column(f"{path}, row 1")
    for number, row in enumerate(rows, 2):
        cells = {
            name: cell and from_text_cell(cell) for name, cell in zip(header, row, strict=True)
        }
        yield f"{path}, row {number}", {from_text_cell(k): v for k, v in cells.items() if k}


def _read_table(db: duckdb.DuckDBPyConnection, path: Path) -> list[tuple[Any, ...]]:
    """Read every cell as text. Left to guess, DuckDB would skip rows that it finds odd."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header = next(filter(str.strip, file), "")
    delimiter = max(_DELIMITERS, key=header.count)
    width = "".join(header.split('"')[::2]).count(delimiter) + 1  # Those outside quotes.
    return db.execute(
        f"""
        from read_csv(
            ?, delim = ?, columns = {dict.fromkeys(map(str, range(width)), "varchar")},
            auto_detect = false, header = false, quote = '"', escape = '"',
            allow_quoted_nulls = false, max_line_size = {_MAX_ROW_BYTES}
        )
        """,
        [glob.escape(str(path)), delimiter],
    ).fetchall()


def _repeated_column(place: str) -> UserError:
    return UserError(
        "two columns have the same name, apart from letter case or spaces.",
        where=place,
        fix="rename one of them.",
    )
