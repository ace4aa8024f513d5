"""`promptcause optimize`: the best wording for a metric, from a published warehouse."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from analysis.dictionary import read_metrics
from analysis.optimise.arms import Comparison
from analysis.study import Measure
from promptcause.workflows.names import require_known
from promptcause.workflows.recommendations import Adviser, Recommendation
from warehouse.errors import UserError
from warehouse.reading import find_warehouse, read
from warehouse.schema import tables_in


def optimize(
    target: Path, metric: str, *, model: str | None = None, guards: Sequence[str] = ()
) -> list[Recommendation]:
    with read(find_warehouse(target)) as db:
        adviser = open_adviser(db, target)
        comparisons = compare_arms(adviser, metric, model, guards)
        return [row for comparison in comparisons for row in adviser.rows(comparison)]


def metrics_of(target: Path) -> dict[str, Measure]:
    with read(find_warehouse(target)) as db:
        return {metric.name: metric for metric in read_metrics(db)}


def open_adviser(db: duckdb.DuckDBPyConnection, target: Path) -> Adviser:
    if "marts.observations" not in tables_in(db, "marts"):
        raise UserError(
            "no run of this study has finished.", where=target, fix="run `promptcause run` first."
        )
    adviser = Adviser(db)
    if not adviser.study.levels:
        raise UserError(
            "this study has no factor, so there are no wordings to choose from.",
            where=target,
            fix="give it intentions or templates, or name `factors` under [[imports]].",
        )
    return adviser


def compare_arms(
    adviser: Adviser, metric: str, model: str | None, guards: Sequence[str]
) -> list[Comparison]:
    """Return a comparison for the model, or for each model that has the metric."""
    require_known(metric, adviser.metrics, "metric", where="--metric")
    for guard in guards:
        require_known(guard, adviser.metrics, "metric", where="--guard")
    if model is not None:
        require_known(model, adviser.study.models, "model", where="--model")
    asked = [model] if model else list(adviser.study.models)
    if not (models := [name for name in asked if adviser.knows(name, metric)]):
        raise _not_measured(adviser, metric, asked, "--metric")
    for name in models:
        for guard in guards:
            if not adviser.knows(name, guard):
                raise _not_measured(adviser, guard, [name], "--guard")
    return [adviser.compare(name, metric, list(dict.fromkeys(guards))) for name in models]


def _not_measured(adviser: Adviser, metric: str, models: Sequence[str], where: str) -> UserError:
    known = [name for name in adviser.metrics if any(adviser.knows(m, name) for m in models)]
    return UserError(
        f"too few problems have `{metric}` measured under different levels, for "
        f"{', '.join(models) or 'any model'}.",
        where=where,
        fix=f"use one of: {', '.join(known)}."
        if known
        else "run the study to its end, with more problems or more wordings of each.",
    )
