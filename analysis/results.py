"""Writing the result tables, each with typed columns even when it has no rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import duckdb

from analysis.effects import Effect
from analysis.graph.learn import Edge
from analysis.study import Check
from warehouse.tables import Row, insert

_COLUMNS = {
    "results.effects": """
        model varchar, factor varchar, level varchar, reference varchar, metric varchar,
        effect double, std_error double, ci_low double, ci_high double, p_value double,
        q_value double, n_problems integer, randomised boolean, note varchar""",
    "results.edges": """
        model varchar, source varchar, target varchar, weight double, confidence double""",
    "results.nodes": "model varchar, node varchar, tier varchar, label varchar",
    "results.checks": "model varchar, name varchar, passed boolean, detail varchar",
    "results.findings": "model varchar, rank integer, sentence varchar",
}
TABLES = tuple(_COLUMNS)
GRAPH_TABLES = ("results.edges", "results.nodes")


def existing(db: duckdb.DuckDBPyConnection, tables: Iterable[str]) -> list[str]:
    stored = db.sql("""
        select schema_name || '.' || table_name from duckdb_tables()
        where database_name = current_database()
    """).fetchall()
    return [table for table in tables if (table,) in stored]


def write_effects(db: duckdb.DuckDBPyConnection, effects: Iterable[Effect]) -> None:
    _replace(db, "results.effects", map(_effect_row, effects))


def write_graphs(db: duckdb.DuckDBPyConnection, graphs: Mapping[str, Sequence[Edge]]) -> None:
    edges = [(model, edge) for model, graph in graphs.items() for edge in graph]
    nodes = dict.fromkeys(
        (model, node) for model, edge in edges for node in (edge.source, edge.target)
    )
    edge_rows = [
        {
            "model": model,
            "source": edge.source.name,
            "target": edge.target.name,
            "weight": edge.weight,
            "confidence": edge.confidence,
        }
        for model, edge in edges
    ]
    node_rows = [
        {"model": model, "node": node.name, "tier": node.tier, "label": node.label}
        for model, node in nodes
    ]
    _replace(db, "results.edges", edge_rows)
    _replace(db, "results.nodes", node_rows)


def write_checks(db: duckdb.DuckDBPyConnection, checks: Iterable[Check]) -> None:
    _replace(db, "results.checks", (asdict(check) for check in checks))


def write_findings(db: duckdb.DuckDBPyConnection, findings: Mapping[str, Sequence[str]]) -> None:
    rows = [
        {"model": model, "rank": rank, "sentence": sentence}
        for model, sentences in findings.items()
        for rank, sentence in enumerate(sentences, start=1)
    ]
    _replace(db, "results.findings", rows)


def _effect_row(effect: Effect) -> Row:
    row = {
        "model": effect.model,
        "factor": effect.level.factor,
        "level": effect.level.name,
        "reference": effect.level.reference,
        "metric": effect.metric.name,
        "effect": effect.estimate,
        "q_value": effect.q_value,
        "n_problems": effect.n_problems,
        "randomised": effect.level.randomised,
        "note": effect.note,
    }
    if interval := effect.interval:
        row |= {
            "std_error": interval.std_error,
            "ci_low": interval.low,
            "ci_high": interval.high,
            "p_value": interval.p_value,
        }
    return row


def _replace(db: duckdb.DuckDBPyConnection, table: str, rows: Iterable[Row]) -> None:
    db.execute(f"create or replace table {table} ({_COLUMNS[table]})")
    insert(db, table, rows)
