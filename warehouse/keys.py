"""Content keys: a stage does only the work whose key is not stored yet."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import duckdb

_CHECKSUM = "select count(*), sum(hash(each_row)) from {} as each_row"


def key_of(*parts: object) -> str:
    """Return the key of some JSON values. Paid replies are found by it, so it must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def numbered_keys(*parts: object, numbers: Iterable[int]) -> list[str]:
    """Return `key_of(*parts, number)` for each number, reading the parts only once."""
    common = hashlib.sha256(json.dumps([*parts, 0], sort_keys=True)[:-2].encode())
    keys = []
    for number in numbers:
        whole = common.copy()
        whole.update(b"%d]" % number)
        keys.append(whole.hexdigest()[:24])
    return keys


def key_of_files(paths: Iterable[Path], root: Path | None = None) -> str:
    """Return a key that changes with any file's path or content, but not when `root` is moved."""
    digests = []
    for path in paths:
        name = path.relative_to(root) if root and path.is_relative_to(root) else path
        with path.open("rb") as file:
            digests.append((str(name), hashlib.file_digest(file, "sha256").hexdigest()))
    return key_of(sorted(digests))


def key_of_tables(db: duckdb.DuckDBPyConnection, tables: Iterable[str]) -> str:
    """Return a key that changes with the tables' columns or rows, whatever the order of rows."""
    return key_of(
        [
            (table, db.sql(f"from {table}").columns, db.sql(_CHECKSUM.format(table)).fetchall())
            for table in sorted(tables)
        ]
    )


def is_current(db: duckdb.DuckDBPyConnection, stage: str, key: str) -> bool:
    """Say whether the stage last finished on inputs with this key."""
    found = db.execute("select 1 from meta.stages where stage = ? and key = ?", [stage, key])
    return bool(found.fetchall())


def mark_current(db: duckdb.DuckDBPyConnection, stage: str, key: str) -> None:
    db.execute("insert or replace into meta.stages values (?, ?)", [stage, key])
