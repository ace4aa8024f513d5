"""Moving Python rows into and out of tables, through Arrow."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import duckdb
import pyarrow

Row = Mapping[str, Any]
Item = TypeVar("Item")


def insert(
    db: duckdb.DuckDBPyConnection,
    table: str,
    rows: Iterable[Row],
    schema: pyarrow.Schema | None = None,
) -> None:
    """Append rows in one statement. A column that a row does not name is NULL."""
    if rows := list(rows):
        arrow = pyarrow.Table.from_pylist(rows, schema or schema_of(db, table))
        db.from_arrow(arrow).insert_into(table)


def stream(
    db: duckdb.DuckDBPyConnection, query: str, **tables: pyarrow.Table
) -> Iterator[tuple[Any, ...]]:
    """Yield a query's rows without holding them all, and leave `db` free for writing meanwhile.

    The query sees what is committed, and may name the given Arrow tables.
    """
    [(path,)] = db.sql("select current_setting('search_path')").fetchall()
    with db.cursor() as reader:
        if path:
            reader.execute("set search_path = ?", [path])
        for name, table in tables.items():
            reader.register(name, table)
        reader.execute(query)
        while rows := reader.fetchmany(1000):
            yield from rows


def schema_of(db: duckdb.DuckDBPyConnection, table: str) -> pyarrow.Schema:
    return db.sql(f"from {table} limit 0").to_arrow_table().schema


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
