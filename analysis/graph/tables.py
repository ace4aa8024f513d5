"""The tables that hold the graphs."""

from collections.abc import Iterator, Mapping

import duckdb

from analysis.graph.learn import Graph
from analysis.graph.rules import Pair
from warehouse.tables import Row, insert

_COLUMNS = {
    "results.edges": """
        model varchar, source varchar, target varchar, weight double, confidence double,
        link_confidence double, required boolean""",
    "results.open_links": "model varchar, node varchar, other_node varchar, confidence double",
    "results.nodes": "model varchar, node varchar, tier varchar, label varchar, stand_ins varchar",
}
TABLES = tuple(_COLUMNS)


def write(db: duckdb.DuckDBPyConnection, graphs: Mapping[str, Graph]) -> None:
    for (table, columns), rows_of in zip(_COLUMNS.items(), (_edges, _links, _nodes), strict=True):
        db.execute(f"create or replace table {table} ({columns})")
        rows = [
            {"model": model, **row} for model, graph in graphs.items() for row in rows_of(graph)
        ]
        insert(db, table, rows)


def read_edges(db: duckdb.DuckDBPyConnection, model: str) -> list[Pair]:
    query = "select source, target from results.edges where model = ? order by all"
    return [(source, target) for source, target in db.execute(query, [model]).fetchall()]


def _edges(graph: Graph) -> Iterator[Row]:
    for edge in graph.edges:
        yield {
            "source": edge.source.name,
            "target": edge.target.name,
            "weight": edge.weight,
            "confidence": edge.confidence,
            "link_confidence": edge.link_confidence,
            "required": edge.is_required,
        }


def _links(graph: Graph) -> Iterator[Row]:
    for link in graph.open_links:
        yield {
            "node": link.first.name,
            "other_node": link.second.name,
            "confidence": link.confidence,
        }


def _nodes(graph: Graph) -> Iterator[Row]:
    for node in dict.fromkeys(end for edge in graph.edges for end in (edge.source, edge.target)):
        stand_ins = ", ".join(each.name for each in graph.stand_ins.get(node, [])) or None
        yield {"node": node.name, "tier": node.tier, "label": node.label, "stand_ins": stand_ins}
