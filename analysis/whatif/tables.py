"""The tables that hold what was fitted for what-ifs."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import duckdb
import numpy as np

from analysis.estimates import Estimate
from analysis.study import Level
from analysis.whatif.joint import Joint
from analysis.whatif.predictor import Predictor
from analysis.whatif.rewordings import Span
from analysis.whatif.structure import Structure
from analysis.whatif.terms import Term
from warehouse.tables import Row, insert

_ESTIMATE = "struct(value double, errors double[], freedom double, precision double)"
_LEVEL = """struct(
    factor varchar, name varchar, reference varchar, randomised boolean, is_template boolean)"""
_COLUMNS = {
    "results.whatif_terms": f"""
        model varchar, metric varchar, cause varchar, estimate {_ESTIMATE}, via varchar,
        piece integer, curve double[][], no_interval varchar, caution varchar, slack double[],
        is_core boolean, spare_error double""",
    "results.whatif_joints": f"""
        model varchar, metric varchar, levels {_LEVEL}[], saturation double, pairs integer[][],
        weights double[], background boolean[][], pair_spread double""",
    "results.whatif_spans": """
        model varchar, feature varchar, low double, high double, reach double, in_graph boolean""",
    "results.whatif_predictors": f"""
        model varchar, metric varchar, residual_low double, residual_high double, r2 double,
        features varchar[], weights double[][], intercept {_ESTIMATE}, slope {_ESTIMATE},
        scales double[], lightest double""",
}
TABLES = tuple(_COLUMNS)
# An edge that fewer of its link's resamples point this way may well run the other way.
_SURE_OF_DIRECTION = 0.8


class Fitted(NamedTuple):
    """One model's rows, in the order of the tables."""

    terms: Sequence[Term]
    joints: Sequence[Joint]
    spans: Sequence[Span]
    predictors: Sequence[Predictor]


def write(db: duckdb.DuckDBPyConnection, by_model: Mapping[str, Fitted]) -> None:
    for i, (table, columns) in enumerate(_COLUMNS.items()):
        db.execute(f"create or replace table {table} ({columns})")
        rows = [_row(model, each) for model, fitted in by_model.items() for each in fitted[i]]
        insert(db, table, rows)


def read_terms(db: duckdb.DuckDBPyConnection, causes: Collection[str]) -> dict[str, list[Term]]:
    terms = defaultdict(list)
    for row in _rows(db, "results.whatif_terms where cause in ?", [list(causes)]):
        model = row.pop("model")
        terms[model].append(Term(**row | {"estimate": _estimate(row["estimate"])}))
    return terms


def read_joints(db: duckdb.DuckDBPyConnection) -> dict[tuple[str, str], Joint]:
    joints = {}
    for row in _rows(db, "results.whatif_joints", []):
        model = row.pop("model")
        row["levels"] = [Level(**level) for level in row["levels"]]
        joints[model, row["metric"]] = Joint(**row)
    return joints


def read_spans(db: duckdb.DuckDBPyConnection) -> dict[str, dict[str, Span]]:
    spans: dict[str, dict[str, Span]] = defaultdict(dict)
    for row in _rows(db, "results.whatif_spans", []):
        model = row.pop("model")
        spans[model][row["feature"]] = Span(**row)
    return spans


def read_predictors(db: duckdb.DuckDBPyConnection) -> dict[tuple[str, str], Predictor]:
    predictors = {}
    for row in _rows(db, "results.whatif_predictors", []):
        model = row.pop("model")
        row |= {name: _estimate(row[name]) for name in ("intercept", "slope")}
        row["weights"] = np.array(row["weights"]) if row["weights"] else None
        predictors[model, row["metric"]] = Predictor(**row)
    return predictors


def read_structure(db: duckdb.DuckDBPyConnection, model: str, features: Sequence[str]) -> Structure:
    links = db.execute(
        f"""
        select source, target, true, confidence < {_SURE_OF_DIRECTION} * link_confidence
        from results.edges where model = $model
        union all
        select node, other_node, false, true from results.open_links where model = $model
        """,
        {"model": model},
    ).fetchall()
    ends = {end for link in links for end in link[:2]}
    drawn = tuple(name for name in features if name in ends)
    among = [link for link in links if link[0] in drawn and link[1] in drawn]
    return Structure(
        drawn,
        frozenset((source, target) for source, target, is_edge, _ in among if is_edge),
        frozenset((source, target) for source, target, _, is_open in among if is_open),
    )


def _row(model: str, record: Term | Joint | Span | Predictor) -> Row:
    def cell(value: object) -> object:
        if isinstance(value, Sequence) and value and isinstance(value[0], Level):
            return list(map(cell, value))
        if isinstance(value, Estimate | Level):
            return {name: cell(part) for name, part in vars(value).items()}
        return value.tolist() if isinstance(value, np.ndarray) else value

    return {"model": model} | {name: cell(value) for name, value in vars(record).items()}


def _rows(
    db: duckdb.DuckDBPyConnection, source: str, parameters: Sequence[object]
) -> list[dict[str, Any]]:
    result = db.execute(f"from {source}", parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _estimate(cell: dict[str, Any] | None) -> Estimate | None:
    return Estimate(**cell | {"errors": np.array(cell["errors"])}) if cell else None
