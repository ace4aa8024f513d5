"""A warehouse in memory that holds one prompt, in which dbt's compiled SQL is run again.

That SQL comes out of a file that anyone may have made, so it gets no files, no extensions, no
Python variables, and limited memory and time.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from warehouse.schema import FILE_NAME, identifier, migrate
from warehouse.tables import insert

_CATALOG = Path(FILE_NAME).stem  # dbt writes it into every table's name
_SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
    "memory_limit": "1GB",
    "temp_directory": "",
    "threads": "1",
}
_SEAL = """
    set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem';
    set lock_configuration = true
"""
SECONDS_ALLOWED = 60.0


class CompiledModel(NamedTuple):
    schema: str
    name: str
    sql: str
    features: list[str]
    """The columns that it gives to `marts.prompt_features`."""

    @property
    def relation(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.name)}"


@contextmanager
def scratch_warehouse(
    source: duckdb.DuckDBPyConnection, prompt: Mapping[str, str | None]
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield raw tables with this row of `raw.prompts`, and what `source` has stored about it."""
    parses = [prompt["parse_id"], prompt["original_parse_id"]]
    copied: dict[str, list[object]] = {
        "raw.problems where problem_id = ?": [prompt["problem_id"]],
        "raw.parses where parse_id in (?, ?)": [*parses],
        "raw.factors": [],
        "raw.word_norms": [],
    }
    levels = dict(source.sql("select factor, level from raw.factors where is_reference").fetchall())
    with duckdb.connect(config={**_SETTINGS}) as db:
        db.execute(f"attach ':memory:' as {_CATALOG}; use {_CATALOG}")
        migrate(db)
        for rows, parameters in copied.items():
            db.register("stored", source.sql(f"from {rows}", params=parameters).to_arrow_table())
            db.execute(f"insert into {rows.split()[0]} by name from stored")
        db.unregister("stored")
        row = {"prompt_id": "", "levels": levels, "is_combination": False}
        insert(db, "raw.prompts", [row | dict(prompt)])
        yield db


def run_models(
    db: duckdb.DuckDBPyConnection, models: Iterable[CompiledModel]
) -> dict[str, float | None]:
    """Seal a scratch warehouse, build the models in order, and return its prompt's features."""
    db.execute(_SEAL)
    alarm = threading.Timer(SECONDS_ALLOWED, db.interrupt)
    alarm.start()
    try:
        return {name: value for model in models for name, value in _build(db, model)}
    finally:
        alarm.cancel()


def _build(db: duckdb.DuckDBPyConnection, model: CompiledModel) -> list[tuple[str, float | None]]:
    if [statement.type.name for statement in db.extract_statements(model.sql)] != ["SELECT"]:
        raise duckdb.InvalidInputException(f"the model {model.name} is not one SELECT")
    db.execute(f"create schema if not exists {identifier(model.schema)}")
    db.execute(f"create table {model.relation} as\n{model.sql}")
    if not model.features:
        return []
    # As dbt attaches a study's own columns: no row, an infinity and a NaN are all unmeasured.
    values = ", ".join(f"{identifier(name)}::double" for name in model.features)
    query = f"select list_transform([{values}], lambda x: if(isfinite(x), x, null))"
    found = db.execute(f"{query} from {model.relation} where prompt_id = ''").fetchone()
    return list(
        zip(model.features, found[0] if found else [None] * len(model.features), strict=True)
    )
