"""Reading a published warehouse. Answers are kept until the file is replaced or changed."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb
import pandas as pd

from warehouse.errors import UserError
from warehouse.reading import find_warehouse, read


@dataclass(frozen=True)
class Warehouse:
    """One version of the file. It is hashable, so `functools.lru_cache` can be keyed on it."""

    path: Path
    version: tuple[int, int, int]

    @classmethod
    def at(cls, path: Path) -> Self:
        status = find_warehouse(path).stat()
        return cls(path, (status.st_ino, status.st_size, status.st_mtime_ns))

    @property
    def name(self) -> str:
        """The study's folder, or the file's own name if it was given one."""
        return self.path.absolute().parent.name if self.path.stem == "warehouse" else self.path.stem

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with read(self.path) as db:
                yield db
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise UserError(
                f"a table is not as a run leaves it: {str(error).splitlines()[0]}",
                where=self.path,
                fix="`promptcause run` builds the marts and results again.",
            ) from error

    def query(self, sql: str, *parameters: str | float | None) -> pd.DataFrame:
        # The copy is free, and keeps one visitor's new columns out of another's table.
        return _query(self, sql, parameters).copy(deep=False)

    def has(self, table: str) -> bool:
        tables = self.query(
            "select table_schema || '.' || table_name as name from information_schema.tables"
        )
        return table in set(tables.name)


@functools.lru_cache(maxsize=256)
def _query(warehouse: Warehouse, sql: str, parameters: tuple[object, ...]) -> pd.DataFrame:
    with warehouse.connect() as db:
        return db.execute(sql, parameters).df()
