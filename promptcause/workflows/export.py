"""`promptcause export`: a study's samples as one table that `[[imports]]` reads."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow
from pyarrow import parquet

from ingest.imports.files import read_table
from ingest.imports.table import column_key
from warehouse.engine import bounded_settings
from warehouse.errors import UserError
from warehouse.reading import read
from warehouse.schema import identifier, literal, tables_in
from warehouse.values import as_text_cell

_ROWS = """
    select
        programs.problem_id, programs.model, programs.sample, observations.is_combination,
        programs.prompt_id, {columns}
        prompts.prompt,
        -- What is left of a filtered reply was not graded here, and must not be there.
        if(programs.ungraded_reason = 'filtered', null, programs.response) as response
    from marts.programs
    inner join marts.observations using (problem_id, prompt_id, model)
    inner join marts.prompts using (problem_id, prompt_id)
    inner join marts.program_metrics using (program_id)
    where programs.problem_id between $1 and $2
    order by programs.problem_id, programs.prompt_id, programs.model, programs.sample
"""
_PAGES = """
    select min(problem_id), max(problem_id)
    from (
        select problem_id, sum(count(*)) over (order by problem_id) // ? as page
        from marts.programs group by problem_id
    )
    group by page order by page
"""
_SAMPLES_IN_A_PAGE = 10_000
# DuckDB keeps all that it has read until it reaches its limit, and a page needs little.
_MEMORY_LIMIT = "768MB"


def export_study(warehouse: Path, output: Path) -> str:
    """Write the table, and return the section of a study file that imports it."""
    write = _WRITERS.get(output.suffix.lower())
    if write is None:
        endings = ", ".join(_WRITERS)
        raise UserError("unknown format.", where=output, fix=f"end the name with one of {endings}.")
    if output.exists() and not _is_an_export(output):
        raise UserError(
            "this file exists, and is not an earlier export.",
            where=output,
            fix="choose another name.",
        )
    with read(warehouse, bounded_settings(warehouse, _MEMORY_LIMIT)) as db:
        if "marts.observations" not in tables_in(db, "marts"):
            raise UserError(
                "there is nothing to export yet.", where=warehouse, fix="run the study."
            )
        section = _import_section(db)
        columns = "".join(f"{column}, " for column in _columns(db, section))
        partial = output.with_name(f"{output.name}.partial")
        try:
            write(_in_pages(db, _ROWS.format(columns=columns)), partial)
            partial.replace(output)
        except OSError as error:
            raise UserError(
                f"this file cannot be written: {error}.", where=output, fix="choose another place."
            ) from error
        finally:
            with suppress(OSError):  # Half a file would keep a full disk full.
                partial.unlink()
    settings = {"path": str(output.absolute()), **section}
    return "\n".join(["[[imports]]", *(f"{k} = {_toml(v)}" for k, v in settings.items() if v)])


def _in_pages(db: duckdb.DuckDBPyConnection, query: str) -> pyarrow.RecordBatchReader:
    """Read some problems at a time, since one sort of them all would hold every reply."""
    pages = db.execute(_PAGES, [_SAMPLES_IN_A_PAGE]).fetchall()
    schema = db.sql(query, params=["", ""]).to_arrow_table().schema
    tables = (db.sql(query, params=page).to_arrow_table() for page in pages)
    return pyarrow.RecordBatchReader.from_batches(
        schema, (batch for table in tables for batch in table.to_batches())
    )


def _is_an_export(path: Path) -> bool:
    with suppress(UserError):
        return all("is_combination" in row.cells for row in read_table(path, most_rows=1).rows)
    return False


def _import_section(db: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    metrics = db.sql("select name, good_direction from marts.dictionary where kind = 'metric'")
    directions = dict(metrics.fetchall())
    imported = "select unnest(map_keys(imported_values)) from marts.programs"
    features = db.sql(
        f"select name from marts.dictionary where kind = 'feature' and name in ({imported})"
    ).fetchall()
    return {
        "factors": dict(
            db.sql("select factor, level from marts.factors where is_reference").fetchall()
        ),
        "metrics": list(directions),
        "lower_is_better": [name for name in directions if directions[name] == "lower"],
        "features": [name for (name,) in features],
    }


def _columns(db: duckdb.DuckDBPyConnection, section: dict[str, Any]) -> Iterator[str]:
    names = [*section["factors"], *section["metrics"], *section["features"]]
    for reason in ("finish_reason", "ungraded_reason"):
        if reason not in map(column_key, names):  # A study may have a column of this name.
            yield f"programs.{reason}"
    yield from (f"observations.{identifier(name)}" for name in section["factors"])
    of_one_program = db.table("marts.program_metrics").columns
    for name in [*section["metrics"], *section["features"]]:
        # A metric of a prompt's samples together, such as their similarity, repeats on each.
        table = "program_metrics" if name in of_one_program else "observations"
        ours = "null" if name in section["features"] else f"{table}.{identifier(name)}"
        is_imported = f"map_contains(imported_values, {literal(name)})"
        yield f"if({is_imported}, imported_values[{literal(name)}], {ours}) as {identifier(name)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _write_parquet(batches: pyarrow.RecordBatchReader, path: Path) -> None:
    with parquet.ParquetWriter(path, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_jsonl(batches: pyarrow.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for batch in batches for row in batch.to_pylist())


def _write_csv(batches: pyarrow.RecordBatchReader, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(_csv_field, batches.schema.names)) + "\n")
        for row in (row for batch in batches for row in batch.to_pylist()):
            file.write(",".join(map(_csv_field, row.values())) + "\n")


def _csv_field(value: object) -> str:
    """Text is always quoted, which is how an empty reply differs from a missing one."""
    if isinstance(value, str):
        return '"' + as_text_cell(value).replace('"', '""') + '"'
    return "" if value is None else str(value)


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_jsonl}
