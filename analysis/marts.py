"""Reading the marts. Everything is sorted, so that no result depends on the order of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from analysis.study import REPHRASED, Bools, Level, Measure, Observations, Study, Texts
from warehouse.schema import identifier

GRAPH_TABLES = ("marts.observations", "marts.factors", "marts.dictionary", "marts.prompt_features")
OTHER_TABLES = (
    "marts.programs",
    "marts.program_metrics",
    "marts.problems",
    "marts.missing_prompts",
)

# Problems are numbered across all models, so that two models can be paired by problem.
_NUMBERED_PROBLEMS = """(
    select problem_id, dense_rank() over (order by problem_id) as number
    from (select distinct problem_id from marts.observations)
)"""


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
        select compared.factor, compared.level, reference.level, compared.randomised,
            compared.kind = 'template'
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
    difficulties = db.sql(f"""
        select number, difficulty::varchar
        from marts.problems join {_NUMBERED_PROBLEMS} using (problem_id)
        where difficulty is not null
    """).fetchall()
    return Study(
        [Level(*level) for level in levels],
        features,
        metrics,
        {model: _read_observations(db, model, features, metrics) for (model,) in models},
        dict(difficulties),
        {key: each for metric in metrics for key, each in _read_sampling_variances(db, metric)},
    )


def read_samples(db: duckdb.DuckDBPyConnection) -> Samples:
    factors = _read_factors(db)
    selected = ["p.model", "p.finish_reason", "p.ungraded_reason"]
    selected += [f"o.{identifier(factor)}" for factor in factors]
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
    levels = "".join(f", {identifier(name)}::varchar as f{i}" for i, name in enumerate(factors))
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
    levels = [f"o.{identifier(factor)}::varchar" for factor in factors]
    numbers = {feature.name: f"f.{identifier(feature.name)}::double" for feature in features}
    numbers |= {metric.name: f"o.{identifier(metric.name)}::double" for metric in metrics}
    block = ", ".join(["o.problem_id", *(f"{level} is null" for level in levels)])
    problems, blocks, is_combination, *rest = _columns(
        db,
        [
            "numbered.number",
            f"dense_rank() over (order by {block})",
            "coalesce(o.is_combination, false)",
            *levels,
            *numbers.values(),
        ],
        f"""from marts.observations as o
        join {_NUMBERED_PROBLEMS} as numbered on numbered.problem_id = o.problem_id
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


def _read_sampling_variances(
    db: duckdb.DuckDBPyConnection, metric: Measure
) -> list[tuple[tuple[str, str], float]]:
    """Estimate, per model, how much an observation would vary if its samples were drawn again.

    An imported metric has no value per sample in the marts. If it is a yes or a no, its mean is
    enough. With one sample there is no estimate.
    """
    name = identifier(metric.name)
    has_samples = metric.name in db.table("marts.program_metrics").columns
    value = f"m.{name}" if has_samples else "null::double"
    variances = db.sql(f"""
        with samples as (
            select prompt_id, model, n_samples, o.{name} as mean, avg(s.value) as mean_of_samples,
                var_samp(s.value order by s.value) / count(s.value) as variance
            from (
                select p.prompt_id, p.model, if(isfinite({value}), {value}, null) as value
                from marts.programs as p left join marts.program_metrics as m using (program_id)
            ) as s
            join marts.observations as o using (prompt_id, model)
            where isfinite(o.{name})
            group by prompt_id, model, n_samples, o.{name}
        )
        select model, favg(
            case
                when abs(mean - mean_of_samples) <= 1e-9 * abs(mean) then variance
                when {metric.is_share} and n_samples > 1 then mean * (1 - mean) / (n_samples - 1)
            end order by prompt_id
        ) as variance
        from samples
        group by model
        -- A share that is no count of samples is not a yes or a no.
        having bool_and(
            coalesce(abs(mean - mean_of_samples) <= 1e-9 * abs(mean), false)
            or abs(mean * n_samples - round(mean * n_samples)) < 1e-9
        )
    """).fetchall()
    return [((model, metric.name), each) for model, each in variances if each is not None]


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
