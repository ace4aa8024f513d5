"""A study's metrics, features and levels, in the order in which the marts list them."""

from collections import defaultdict
from typing import Literal

import duckdb

from analysis.study import Level, Measure
from warehouse.schema import identifier


def read_measures(
    db: duckdb.DuckDBPyConnection, kind: Literal["feature", "metric"] | None = None
) -> list[Measure]:
    rows = db.sql("""
        select kind, name, coalesce(label, name), good_direction, unit is not distinct from 'share'
        from marts.dictionary order by rowid
    """)
    return [Measure(*row) for its_kind, *row in rows.fetchall() if kind in (None, its_kind)]


def read_metrics(db: duckdb.DuckDBPyConnection) -> list[Measure]:
    """Return the metrics that were measured at all."""
    metrics = read_measures(db, "metric")
    counts = "".join(f", count({identifier(metric.name)})" for metric in metrics)
    [(_, *found)] = db.sql(f"select count(*) {counts} from marts.observations").fetchall()
    return [metric for metric, count in zip(metrics, found, strict=True) if count]


def read_factors(db: duckdb.DuckDBPyConnection) -> dict[str, dict[str, Level]]:
    """Return each factor's levels by name, with the reference among them and first."""
    rows = db.sql("""
        select factor, level, max(level) filter (is_reference) over (partition by factor),
            randomised, kind = 'template'
        from marts.factors
        order by min(rowid) over (partition by factor), not is_reference, rowid
    """)
    factors: dict[str, dict[str, Level]] = defaultdict(dict)
    for factor, name, *rest in rows.fetchall():
        factors[factor][name] = Level(factor, name, *rest)
    return dict(factors)
