"""From an imported file to a table, by way of the format that its content is recognised as."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ingest.imports.csv_files import CSV_ENDINGS, read_csv
from ingest.imports.formats.base import Format
from ingest.imports.formats.registry import FORMATS
from ingest.imports.table import Row, Table, cells_of, column_key
from ingest.limits import check_value
from ingest.study.record_files import ENDINGS, Record, read_record_file
from warehouse.errors import UserError, located
from warehouse.spool import Spool

_ARCHIVES = {ending: read for each in FORMATS for ending, read in each.archives.items()}


def read_table(path: Path, most_rows: int | None = None) -> Table:
    """A plain table can be of any length. `most_rows` spares reading the rest of one."""
    if path.name.lower().endswith(CSV_ENDINGS):
        header, cells, delimiter = read_csv(path)
        if len(header) == 1:
            raise UserError(
                f"the first row names only one column, {header[0][:40]!r}.",
                where=path,
                fix="put the header first, with no title above it, and commas, semicolons or tabs "
                "between its names.",
            )
        _refuse_repeated_columns(header, f"{path}, column names")
        return Table(Spool(islice(_plain_rows(cells), most_rows)), has_semicolons=delimiter == ";")
    rest = iter(_records(path))
    opening = list(islice(rest, 1))
    first, records = opening[0][1] if opening else None, chain(opening, rest)
    if isinstance(first, dict) and "problem_id" not in first:
        for native in FORMATS:
            if native.recognises(first):
                return _native_table(native, path, list(records))
    return Table(Spool(islice(_plain_rows(records), most_rows)))


def files_of_import(path: Path) -> list[Path]:
    """Return the file, and those beside it that are read with it."""
    return [path, *(other for native in FORMATS for other in native.companions(path))]


def _records(path: Path) -> Iterable[Record]:
    if read_archive := _ARCHIVES.get(path.suffix.lower()):
        return read_archive(path)
    if not path.name.lower().endswith(ENDINGS):
        raise UserError(
            "this kind of file cannot be imported.",
            where=path,
            fix=f"save it as one of {', '.join([*CSV_ENDINGS, *ENDINGS, *_ARCHIVES])}.",
        )
    return read_record_file(path)


def _native_table(native: Format, path: Path, records: list[Record]) -> Table:
    try:
        table = native.read(path, records)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise UserError(
            f"this looks like {native.name}, but is not laid out as expected ({error!r}).",
            where=path,
            fix="import the file as its tool wrote it, or save its rows as a plain table.",
        ) from error
    for row in table.rows:  # A reply that the tool kept as nested JSON is text by now.
        _check_nesting({**row.cells, "": row.target}, row.place)
    table.kind = native.name
    return table


def _plain_rows(records: Iterable[Record]) -> Iterator[Row]:
    checked: tuple[str, ...] = ()
    for place, record in records:
        if not isinstance(record, dict):
            raise UserError("this row is not a JSON object.", where=place, fix="make it one.")
        if tuple(record) != checked:
            _refuse_repeated_columns(checked := tuple(record), place)
        _check_nesting(record, place)
        cells = cells_of(record)
        if any(value is not None and str(value).strip() for value in cells.values()):
            # An export says which of its rows are samples of one prompt.
            observation = str(cells.get("prompt_id") or "") if "is_combination" in cells else None
            yield Row(place, cells, observation or None)


def _check_nesting(cells: dict[str, object], place: str) -> None:
    if not {list, dict}.isdisjoint(map(type, cells.values())):  # Most rows are flat.
        with located(place):
            check_value(cells, "this row")


def _refuse_repeated_columns(names: Iterable[str], place: str) -> None:
    keys = [column_key(name) for name in names]
    if len(set(keys)) < len(keys):
        name = max(keys, key=keys.count)
        raise UserError(
            f"two columns have the same name, `{name}`, apart from letter case or spaces.",
            where=place,
            fix="rename one of them.",
        )
