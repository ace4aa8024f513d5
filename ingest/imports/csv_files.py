"""Reading a CSV file as spreadsheets and people save it, with every cell as text."""

import glob
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from ingest.limits import CSV_ROW
from ingest.study.record_files import Record
from ingest.study.text_files import read_pieces
from warehouse.errors import UserError, located
from warehouse.values import from_text_cell

CSV_ENDINGS = (".csv", ".tsv")
_DELIMITERS = ",;\t|"
_BLANK = re.compile(rf'[\s"{_DELIMITERS}]*')
_EXCEL_HINT = re.compile(rf"\Asep=[{_DELIMITERS}]$", re.MULTILINE | re.IGNORECASE)


def read_csv(path: Path) -> tuple[list[str], Iterator[Record], str]:
    """Return the header, each row by column name, and the delimiter."""
    pieces = read_pieces(path)
    opening = _EXCEL_HINT.sub("", next(pieces, ""))
    lines = (found[0] for found in re.finditer(".+", opening))
    first = next((line for line in lines if not _BLANK.fullmatch(line)), "")
    unquoted = "".join(first.split('"')[::2])
    delimiter = max(_DELIMITERS, key=unquoted.count)
    width = unquoted.count(delimiter) + 1
    rows = _read_rows(path, chain([opening], pieces), delimiter, width)

    filled = (
        (number, [cell and from_text_cell(cell) for cell in row])
        for number, row in enumerate(rows, 1)
        if any(cell and cell.strip() for cell in row)
    )
    header = [(name or "").strip() for name in next(filled, (0, []))[1]]
    records = (
        (f"{path}, row {number}", {k: v for k, v in zip(header, row, strict=True) if k})
        for number, row in filled
    )
    return [name for name in header if name], records, delimiter


def _read_rows(
    path: Path, pieces: Iterable[str], delimiter: str, width: int
) -> Iterator[tuple[Any, ...]]:
    """Nothing is left for DuckDB to guess, since it would skip the rows that it finds odd."""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as db:
        # DuckDB takes only one kind of line end, and only rows of full width.
        copy = Path(folder) / "rows.csv"
        with copy.open("w", encoding="utf-8", newline="") as file:
            file.writelines(_widen_blank_rows(pieces, delimiter, width))
        try:
            db.execute(
                f"""
                from read_csv(
                    ?, delim = ?, columns = {dict.fromkeys(map(str, range(width)), "varchar")},
                    auto_detect = false, header = false, quote = '"', escape = '"',
                    allow_quoted_nulls = false, max_line_size = {CSV_ROW.most}
                )
                """,
                [glob.escape(str(copy)), delimiter],
            )
            while rows := db.fetchmany(1000):
                yield from rows
        except duckdb.Error as error:
            cause = str(error).partition("Possible")[0].removeprefix("Invalid Input Error: ")
            lines = cause.strip().splitlines()  # The place, the row's own text, and the fault.
            row = re.search(r"Line: (\d+)", lines[0])
            where = f"{path}, row {row[1]}" if row else path
            if lines[-1].startswith("Maximum line size"):
                with located(where):
                    raise CSV_ROW.error("this row") from error
            raise UserError(
                f"this CSV file cannot be read: {lines[0][:200]}. {lines[-1][:200]}",
                where=where,
                fix="put the header first, with no title above it, and give every row as many "
                "fields. Put a text with separators, quotes or line breaks in quotes, and write a "
                'quote in it as "".',
            ) from error


def _widen_blank_rows(pieces: Iterable[str], delimiter: str, width: int) -> Iterator[str]:
    """They stay, so that rows keep a spreadsheet's numbers. Those inside a text are left alone."""
    quoted = rf'(?<![^\n{delimiter}]) *"(?:[^"]++|"")*+(?:"|(?P<unclosed>\Z))'
    blank = rf"(?P<blank>^(?!\Z)(?:[^\S\n]|[{_DELIMITERS}])*+$)"
    unclosed = ""

    def replacement(found: re.Match[str]) -> str:
        nonlocal unclosed
        if found.lastgroup == "unclosed" and len(found[0]) <= CSV_ROW.most:
            unclosed = found[0]  # This text goes on in the next piece.
            return ""
        return delimiter * (width - 1) if found.lastgroup == "blank" else found[0]

    for piece in pieces:
        text, unclosed = unclosed + piece, ""
        yield re.sub(f"(?m){blank}|{quoted}", replacement, text)
    yield unclosed
