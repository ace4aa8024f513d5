"""The rows that a stage has yet to do, and cutting them into tasks."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import duckdb

from warehouse.spool import Spool
from warehouse.tables import stream

Item = TypeVar("Item")
Backlog = Spool[tuple[Any, ...]]


def backlog(db: duckdb.DuckDBPyConnection, query: str) -> Backlog:
    """A result left open would hold its memory, and hinder checkpoints, for the whole stage."""
    return Spool(stream(db, query))


def chunks(
    items: Iterable[Item],
    size: int,
    weight: Callable[[Item], int] = lambda item: 1,
) -> Iterator[list[Item]]:
    """Cut items into lists, each of which ends with the item that brings it to this size."""
    chunk: list[Item] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += weight(item)
        if filled >= size:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk
