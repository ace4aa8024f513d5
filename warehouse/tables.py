"""Moving Python rows into and out of tables, through Arrow."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import duckdb
import pyarrow

Row = Mapping[str, Any]
Item = TypeVar("Item")


def insert(db: duckdb.DuckDBPyConnection, table: str, rows: Iterable[Row]) -> None:
    """Append rows in one statement. A column that a row does not name is NULL."""
    if rows := list(rows):
        schema = db.sql(f"from {table} limit 0").to_arrow_table().schema
        db.from_arrow(pyarrow.Table.from_pylist(rows, schema)).insert_into(table)


def stored_keys(db: duckdb.DuckDBPyConnection, table: str, column: str) -> set[str]:
    return {key for (key,) in db.sql(f"select {column} from {table}").fetchall()}


@contextmanager
def transaction(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    db.begin()
    try:
        yield
    except BaseException:
        db.rollback()
        raise
    db.commit()


def batches(items: Iterable[Item], size: int = 2000, seconds: float = 2.0) -> Iterator[list[Item]]:
    """Group results for storing, so that commits are few but a kill loses little work."""
    batch: list[Item] = []
    deadline = time.monotonic() + seconds
    for item in items:
        batch.append(item)
        if len(batch) == size or time.monotonic() > deadline:
            yield batch
            batch, deadline = [], time.monotonic() + seconds
    if batch:
        yield batch
