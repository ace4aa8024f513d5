"""Writing the estimates and findings, each table with typed columns even when it has no rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import duckdb

from analysis.differences import Difference
from analysis.effects import Effect
from analysis.estimates import Estimate, Interval
from analysis.feature_effects import FeatureEffect
from analysis.findings import Finding
from analysis.graph_fit import GraphFit
from analysis.mediation import Explanation
from analysis.study import Check, Level, Measure
from analysis.subgroups import Subgroup
from warehouse.tables import Row, insert

_KEY = "model varchar, factor varchar, level varchar, metric varchar"
_RANGE = "ci_low double, ci_high double"
_COLUMNS = {
    "results.effects": f"""
        model varchar, factor varchar, level varchar, reference varchar, metric varchar,
        effect double, std_error double, {_RANGE}, p_value double, q_value double,
        n_problems integer, randomised boolean, note varchar, standardised_effect double""",
    "results.feature_effects": f"""
        model varchar, feature varchar, metric varchar, effect double, {_RANGE},
        n_problems integer, exploratory boolean, in_graph boolean""",
    "results.mediators": f"""
        {_KEY}, feature varchar, rank integer, effect double, {_RANGE}, feature_shift double,
        exploratory boolean, clear boolean""",
    "results.explanations": f"""
        {_KEY}, metric_rank integer, effect double, explained double, unexplained double, {_RANGE},
        exploratory boolean, note varchar""",
    "results.difficulty_effects": f"""
        {_KEY}, difficulty varchar, basis varchar, effect double, {_RANGE}, n_problems integer,
        gap_q_value double, note varchar""",
    "results.model_differences": f"""
        {_KEY}, other_model varchar, difference double, {_RANGE}, p_value double, q_value double,
        n_problems integer""",
    "results.graph_fit": """
        model varchar, metric varchar, split varchar, r2 double, mse double,
        r2_own_features double, ceiling double""",
    "results.checks": "model varchar, name varchar, passed boolean, detail varchar",
    "results.findings": """
        model varchar, rank integer, sentence varchar, explanation varchar, factor varchar,
        level varchar, metric varchar, only_where_measured boolean""",
}
TABLES = tuple(_COLUMNS)


def write_effects(db: duckdb.DuckDBPyConnection, effects: Iterable[Effect]) -> None:
    rows = [
        {
            **_key(effect),
            **_range(effect.interval),
            "reference": effect.level.reference,
            "effect": effect.value,
            "std_error": effect.std_error,
            "q_value": effect.q_value,
            "n_problems": effect.n_problems,
            "randomised": effect.level.randomised,
            "note": effect.note,
            "standardised_effect": effect.standardised,
        }
        for effect in effects
    ]
    _replace(db, "results.effects", rows)


def write_feature_effects(db: duckdb.DuckDBPyConnection, slopes: Iterable[FeatureEffect]) -> None:
    rows = [
        {
            **_estimated("effect", slope.estimate),
            "model": slope.model,
            "feature": slope.feature.name,
            "metric": slope.metric.name,
            "n_problems": slope.n_problems,
            "exploratory": slope.is_exploratory,
            "in_graph": slope.is_in_graph,
        }
        for slope in slopes
    ]
    _replace(db, "results.feature_effects", rows)


def write_explanations(
    db: duckdb.DuckDBPyConnection,
    by_model: Mapping[str, Mapping[tuple[Level, Measure], Explanation]],
) -> None:
    explanations, mediators = [], []
    for model, explained in by_model.items():
        for (level, metric), each in explained.items():
            shared = {"model": model, "factor": level.factor, "level": level.name}
            shared_columns: Row = {
                **shared,
                "metric": metric.name,
                "exploratory": each.is_exploratory,
            }
            explanations.append(
                {
                    **shared_columns,
                    **_estimated("unexplained", each.unexplained),
                    "metric_rank": each.metric_rank,
                    "effect": each.effect.value,
                    "explained": each.effect.value - each.unexplained.value,
                    "note": each.note,
                }
            )
            mediators += [
                {
                    **shared_columns,
                    **_estimated("effect", mediator.effect),
                    "feature": mediator.feature.name,
                    "rank": rank,
                    "feature_shift": mediator.shift.value,
                    "clear": any(mediator is one for one in each.leading),
                }
                for rank, mediator in enumerate(each.mediators, start=1)
            ]
    _replace(db, "results.explanations", explanations)
    _replace(db, "results.mediators", mediators)


def write_subgroups(db: duckdb.DuckDBPyConnection, subgroups: Iterable[Subgroup]) -> None:
    rows = [
        {
            **_key(group.effect),
            **_range(group.effect.interval),
            "difficulty": group.difficulty,
            "basis": group.basis,
            "effect": group.effect.value,
            "n_problems": group.effect.n_problems,
            "gap_q_value": group.q_value,
            "note": group.effect.note,
        }
        for group in subgroups
    ]
    _replace(db, "results.difficulty_effects", rows)


def write_differences(db: duckdb.DuckDBPyConnection, differences: Iterable[Difference]) -> None:
    rows = [
        {
            **_key(each.effect),
            **_estimated("difference", each.gap),
            "other_model": each.other.model,
            "q_value": each.q_value,
            "n_problems": min(each.effect.n_problems, each.other.n_problems),
        }
        for each in differences
    ]
    _replace(db, "results.model_differences", rows)


def write_graph_fit(db: duckdb.DuckDBPyConnection, fits: Iterable[GraphFit]) -> None:
    _replace(db, "results.graph_fit", (asdict(fit) for fit in fits))


def write_checks(db: duckdb.DuckDBPyConnection, checks: Iterable[Check]) -> None:
    _replace(db, "results.checks", (asdict(check) for check in checks))


def write_findings(
    db: duckdb.DuckDBPyConnection, by_model: Mapping[str, Sequence[Finding]]
) -> None:
    rows = [
        {
            **(_key(finding.effect) if finding.effect else {"model": model}),
            "rank": rank,
            "sentence": finding.sentence,
            "explanation": finding.explanation,
            "only_where_measured": finding.is_partial,
        }
        for model, findings in by_model.items()
        for rank, finding in enumerate(findings, start=1)
    ]
    _replace(db, "results.findings", rows)


def _key(effect: Effect) -> Row:
    level, metric = effect.level, effect.metric
    return {
        "model": effect.model,
        "factor": level.factor,
        "level": level.name,
        "metric": metric.name,
    }


def _range(interval: Interval | None) -> Row:
    if interval is None:
        return {}
    return {"ci_low": interval.low, "ci_high": interval.high, "p_value": interval.p_value}


def _estimated(column: str, estimate: Estimate) -> Row:
    return {column: estimate.value, **_range(estimate.interval())}


def _replace(db: duckdb.DuckDBPyConnection, table: str, rows: Iterable[Row]) -> None:
    db.execute(f"create or replace table {table} ({_COLUMNS[table]})")
    insert(db, table, rows)
