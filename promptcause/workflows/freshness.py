"""Knowing, without doing any work, that a study's warehouse is up to date."""

import importlib.util
import tomllib
from pathlib import Path

import duckdb

from ingest.grading.commands import toolchain_key
from ingest.grading.stage import environment_key
from ingest.inputs import input_files
from ingest.parsing.norms import norm_files
from ingest.study.loading import Study
from warehouse.dbt import project_files
from warehouse.draft import is_sealed
from warehouse.errors import UserError
from warehouse.keys import is_current, key_of, key_of_files, key_of_tables, mark_current
from warehouse.own_models import own_model_files
from warehouse.reading import read
from warehouse.schema import DRAFT_FOLDER, FILE_NAME, tables_in

_PACKAGES = ("promptcause", "ingest", "analysis", "warehouse")


def key_of_inputs(study: Study) -> str:
    """Return a key of all that a run's results depend on, outside the warehouse."""
    try:
        files = key_of_files(
            [
                *input_files(study),
                *own_model_files(study.folder),
                *_own_files(),
                *norm_files().values(),
            ],
            study.folder,
        )
    except OSError as error:
        raise UserError(
            f"this cannot be read as a file: {error.strerror}.",
            where=error.filename,
            fix="check its path and its permissions.",
        ) from error
    sections = tomllib.loads(study.text)
    sections.pop("cluster", None)  # Where the work is done changes no result.
    return key_of(
        repr(sections), repr(study.factors), files, environment_key(study.settings.grading)
    )


def is_up_to_date(study: Study, inputs_key: str) -> bool:
    path = study.folder / FILE_NAME
    if not path.exists() or has_draft(study):
        return False
    with read(path) as db:
        return "meta.stages" in tables_in(db, "meta") and is_current(
            db, "run", _key(db, inputs_key, _tables_key(db, path))
        )


def has_draft(study: Study) -> bool:
    """Say whether a writer has work that it has not published."""
    return (study.folder / DRAFT_FOLDER / FILE_NAME).exists()


def mark_up_to_date(db: duckdb.DuckDBPyConnection, inputs_key: str) -> None:
    tables_key = key_of_tables(db, _tables(db))
    mark_current(db, "run", _key(db, inputs_key, tables_key))
    mark_current(db, "finished", tables_key)


def is_finished(warehouse: Path) -> bool:
    """Say whether a whole run left the tables as they are. This needs none of the study's files."""
    with read(warehouse) as db:
        return "meta.stages" in tables_in(db, "meta") and is_current(
            db, "finished", _tables_key(db, warehouse)
        )


def _tables_key(db: duckdb.DuckDBPyConnection, path: Path) -> str:
    """A checksum reads every reply and outcome, which an untouched file can be spared."""
    if is_sealed(db, path):
        [(key,)] = db.sql("select key from meta.stages where stage = 'finished'").fetchall()
        return str(key)
    return key_of_tables(db, _tables(db))


def _tables(db: duckdb.DuckDBPyConnection) -> list[str]:
    return tables_in(db, "raw", "marts", "results")


def _key(db: duckdb.DuckDBPyConnection, inputs_key: str, tables_key: str) -> str:
    """The tables count too, so that the next run mends one that was dropped or edited."""
    query = "select distinct language from raw.problems where language != 'python' order by all"
    languages = db.sql(query).fetchall() if "raw.problems" in _tables(db) else []
    toolchains = [toolchain_key(language) for (language,) in languages]
    return key_of(inputs_key, tables_key, *toolchains)


def _own_files() -> list[Path]:
    specs = filter(None, map(importlib.util.find_spec, _PACKAGES))
    folders = [Path(spec.origin).parent for spec in specs if spec.origin]
    sources = [path for folder in folders for path in folder.rglob("*.py")]
    return [*sources, *project_files()]
