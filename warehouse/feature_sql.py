"""dbt's compiled SQL for the features, kept in the warehouse so that a new prompt can get them."""

import math
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from typing import Any

import duckdb

from warehouse.own_models import PACKAGE
from warehouse.schema import identifier, tables_in
from warehouse.scratch import CompiledModel, run_models, scratch_warehouse
from warehouse.tables import insert

_TABLE = "meta.feature_sql"
_BUILT_IN = "model.promptcause.prompt_features"


def store_feature_sql(db: duckdb.DuckDBPyConnection, built: Mapping[str, Any]) -> None:
    """Keep the models behind the features. `built` holds the models that dbt ran, by their id."""
    listed = db.sql("""
        select name from marts.dictionary anti join raw.imported_columns using (name)
        where dictionary.kind = 'feature' order by dictionary.rowid
    """).fetchall()
    own = {key: names for key, node in built.items() if (names := _own_features(node))}
    taken = {name for names in own.values() for name in names}
    features = {_BUILT_IN: [name for (name,) in listed if name not in taken]}
    for key, names in own.items():
        features[key] = [name for name in names if _needs_only_its_prompt(db, built, key, name)]

    db.execute(f"""
        create or replace table {_TABLE} (
            position integer, schema varchar, name varchar, sql varchar, features varchar[]
        )
    """)
    models = _in_order(built, {key: names for key, names in features.items() if names})
    insert(db, _TABLE, [{"position": i, **model._asdict()} for i, model in enumerate(models)])


def read_feature_sql(db: duckdb.DuckDBPyConnection) -> list[CompiledModel]:
    if _TABLE not in tables_in(db, "meta"):
        return []
    rows = db.sql(f"select schema, name, sql, features from {_TABLE} order by position")
    return [CompiledModel(*row) for row in rows.fetchall()]


def computable_features(db: duckdb.DuckDBPyConnection) -> list[str]:
    return [name for model in read_feature_sql(db) for name in model.features]


def _own_features(node: Any) -> list[str]:
    if node.package_name != PACKAGE:
        return []
    marks = {name: column.meta | column.config.meta for name, column in node.columns.items()}
    return [name for name in marks if marks[name].get("kind") == "feature"]


def _in_order(
    built: Mapping[str, Any], features: Mapping[str, list[str]]
) -> Iterator[CompiledModel]:
    """Yield these models, each after the tables that it reads."""
    parents: dict[str, list[str]] = {}
    waiting = list(features)
    while waiting:
        key = waiting.pop()
        # Going by the text also finds what its ephemeral models read, since dbt wrote them in.
        sql = built[key].compiled_code
        parents[key] = [k for k, node in built.items() if k != key and node.relation_name in sql]
        waiting += [each for each in parents[key] if each not in parents]
    for key in TopologicalSorter(parents).static_order():
        node = built[key]
        yield CompiledModel(node.schema, node.alias, node.compiled_code, features.get(key, []))


def _needs_only_its_prompt(
    db: duckdb.DuckDBPyConnection, built: Mapping[str, Any], key: str, feature: str
) -> bool:
    """Say whether a study's own feature comes out the same for a prompt that stands alone.

    One that reads other prompts, replies, levels or files does not, and is never guessed at.
    """
    name = identifier(feature)
    result = db.execute(f"""
        select {name}, problem_id, prompt, parse_id, original, original_parse_id
        from (select prompt_id, {name} from marts.prompt_features where {name} is not null)
        join raw.prompts using (prompt_id)
        qualify row_number() over (order by {name}, prompt_id) in (1, count(*) over ())
    """)
    columns = [column[0] for column in result.description][1:]
    for stored, *row in result.fetchall():
        with scratch_warehouse(db, dict(zip(columns, row, strict=True))) as scratch:
            try:
                alone = run_models(scratch, _in_order(built, {key: [feature]}))[feature]
            except duckdb.Error:
                return False
        if alone is None or not math.isclose(alone, stored):
            return False
    return True
