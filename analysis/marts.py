"""Reading the marts. Everything is sorted, so that no result depends on the order of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from analysis.study import REPHRASED, Bools, Level, Measure, Observations, Study, Texts

STUDY_TABLES = ("marts.observations", "marts.factors", "marts.dictionary", "marts.prompt_features")
COVERAGE_TABLES = ("marts.programs", "marts.problems", "marts.missing_prompts")


@dataclass(frozen=True)
class Samples:
    """Every sample that the study asks for, whatever became of it."""

    models: Texts
    finish_reasons: Texts
    ungraded_reasons: Texts
    factors: Mapping[str, Texts]


@dataclass(frozen=True)
class Rephrasings:
    """Every planned rephrasing."""

    is_missing: Bools
    reasons: Texts
    factors: Mapping[str, Texts]


def read_study(db: duckdb.DuckDBPyConnection) -> Study:
    levels = db.sql("""
        select compared.factor, compared.level, reference.level, compared.randomised
        from marts.factors as compared
        join marts.factors as reference
            on reference.factor = compared.factor and reference.is_reference
        where not compared.is_reference
        order by all
    """).fetchall()
    features, metrics = _read_measures(db, "feature"), _read_measures(db, "metric")
    models = db.sql("""
        select model from marts.observations union select model from marts.programs order by all
    """).fetchall()
    return Study(
        [Level(*level) for level in levels],
        features,
        metrics,
        {model: _read_observations(db, model, features, metrics) for (model,) in models},
    )


def read_samples(db: duckdb.DuckDBPyConnection) -> Samples:
    factors = _read_factors(db)
    selected = ["p.model", "p.finish_reason", "p.ungraded_reason"]
    selected += [f"o.{_quoted(factor)}" for factor in factors]
    models, finish_reasons, ungraded_reasons, *levels = _columns(
        db,
        [f"{column}::varchar" for column in selected],
        """from marts.programs as p
        left join marts.observations as o on o.prompt_id = p.prompt_id and o.model = p.model""",
    )
    return Samples(
        models, finish_reasons, ungraded_reasons, dict(zip(factors, levels, strict=True))
    )


def read_rephrasings(db: duckdb.DuckDBPyConnection) -> Rephrasings:
    planned = db.table("marts.missing_prompts").columns
    factors = [factor for factor in _read_factors(db) if factor in planned]
    levels = "".join(f", {_quoted(name)}::varchar as f{i}" for i, name in enumerate(factors))
    arrived = f"{REPHRASED} = 'yes'" if REPHRASED in factors else "false"
    is_missing, reasons, *columns = _columns(
        db,
        ["is_missing", "reason", *(f"f{i}" for i in range(len(factors)))],
        f"""from (
            select true as is_missing, reason::varchar as reason {levels}
            from marts.missing_prompts
            union all
            select distinct on (prompt_id) false, null {levels}
            from marts.observations where {arrived}
        )""",
    )
    return Rephrasings(is_missing, reasons, dict(zip(factors, columns, strict=True)))


def read_problem_statuses(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    return dict(db.sql("select problem_id, status from marts.problems order by all").fetchall())


def _read_factors(db: duckdb.DuckDBPyConnection) -> list[str]:
    names = db.sql("select distinct factor from marts.factors order by all").fetchall()
    return [name for (name,) in names]


def _read_measures(db: duckdb.DuckDBPyConnection, kind: str) -> list[Measure]:
    rows = db.execute(
        """select name, coalesce(label, name), good_direction, unit is not distinct from 'share'
        from marts.dictionary where kind = ? order by name""",
        [kind],
    ).fetchall()
    return [Measure(*row) for row in rows]


def _read_observations(
    db: duckdb.DuckDBPyConnection,
    model: str,
    features: Sequence[Measure],
    metrics: Sequence[Measure],
) -> Observations:
    factors = _read_factors(db)
    levels = [f"o.{_quoted(factor)}::varchar" for factor in factors]
    numbers = {feature.name: f"f.{_quoted(feature.name)}::double" for feature in features}
    numbers |= {metric.name: f"o.{_quoted(metric.name)}::double" for metric in metrics}
    block = ", ".join(["o.problem_id", *(f"{level} is null" for level in levels)])
    problems, blocks, is_combination, *rest = _columns(
        db,
        [
            "dense_rank() over (order by o.problem_id)",
            f"dense_rank() over (order by {block})",
            "coalesce(o.is_combination, false)",
            *levels,
            *numbers.values(),
        ],
        f"""from marts.observations as o
        left join marts.prompt_features as f on f.prompt_id = o.prompt_id
        where o.model = ?
        order by {block}, o.prompt_id""",
        [model],
    )
    return Observations(
        problems,
        blocks,
        is_combination,
        dict(zip(factors, rest[: len(factors)], strict=True)),
        dict(zip(numbers, rest[len(factors) :], strict=True)),
    )


def _columns(
    db: duckdb.DuckDBPyConnection,
    expressions: Sequence[str],
    source: str,
    parameters: Sequence[object] = (),
) -> list[Any]:
    """Return one array per expression. NULL becomes NaN among numbers and None among texts."""
    selected = ", ".join(f"{expression} as _{i}" for i, expression in enumerate(expressions))
    table = db.sql(f"select {selected} {source}", params=parameters).to_arrow_table()
    return [column.to_numpy() for column in table.columns]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
