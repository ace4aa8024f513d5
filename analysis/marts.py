"""Reading the marts. Everything is sorted, so that no result depends on the order of rows."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import duckdb
import numpy as np

from analysis.dictionary import read_factors, read_measures
from analysis.measured_shares import measured_shares
from analysis.picked import Picked
from analysis.study import Floats, Measure, Observations, Study
from warehouse.schema import identifier, literal

GRAPH_TABLES = ("marts.observations", "marts.factors", "marts.dictionary", "marts.prompt_features")
OTHER_TABLES = (
    "marts.programs",
    "marts.program_metrics",
    "marts.problems",
    "marts.missing_prompts",
)
_FEATURES_AT_ONCE = 64

# Problems are numbered across all models, so that two models can be paired by problem.
_NUMBERED_PROBLEMS = """(
    select problem_id, dense_rank() over (order by problem_id) as number
    from (select distinct problem_id from marts.observations)
)"""


def read_study(db: duckdb.DuckDBPyConnection) -> Study:
    every_level = (level for levels in read_factors(db).values() for level in levels.values())
    levels = sorted(every_level, key=attrgetter("factor", "name"))
    features = sorted(read_measures(db, "feature"), key=attrgetter("name"))
    metrics = sorted(read_measures(db, "metric"), key=attrgetter("name"))
    models = db.sql("""
        select model from marts.observations union select model from marts.programs order by all
    """).fetchall()
    difficulties = db.sql(f"""
        select number, difficulty::varchar
        from marts.problems join {_NUMBERED_PROBLEMS} using (problem_id)
        where difficulty is not null
    """).fetchall()
    shared = _read_features(db, features)
    return Study(
        [level for level in levels if level.name != level.reference],
        features,
        metrics,
        {model: _read_observations(db, model, shared, metrics) for (model,) in models},
        dict(difficulties),
    )


def read_problem_statuses(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    return dict(db.sql("select problem_id, status from marts.problems order by all").fetchall())


def _read_features(db: duckdb.DuckDBPyConnection, features: Sequence[Measure]) -> dict[str, Floats]:
    """Return each feature by its prompt's `rowid`, and last a NaN for a prompt without a row."""
    names = [feature.name for feature in features]
    [row_ids] = read_columns(db, ["rowid"], "from marts.prompt_features")
    values = np.full((len(names), row_ids.max(initial=-1) + 2), np.nan)
    for start in range(0, len(names), _FEATURES_AT_ONCE):
        some = [f"{identifier(name)}::double" for name in names[start : start + _FEATURES_AT_ONCE]]
        row_ids, *columns = read_columns(db, ["rowid", *some], "from marts.prompt_features")
        values[start : start + len(some), row_ids] = columns
    return dict(zip(names, values, strict=True))


def _read_observations(
    db: duckdb.DuckDBPyConnection,
    model: str,
    features: Mapping[str, Floats],
    metrics: Sequence[Measure],
) -> Observations:
    factors = sorted(read_factors(db))
    levels = [f"o.{identifier(factor)}::varchar" for factor in factors]
    numbers = {metric.name: f"o.{identifier(metric.name)}::double" for metric in metrics}
    shares = measured_shares(db, model, metrics)
    numbers |= shares.columns
    block = ", ".join(["o.problem_id", *(f"{level} is null" for level in levels)])
    problems, blocks, is_combination, prompts, *rest = read_columns(
        db,
        [
            "numbered.number",
            f"dense_rank() over (order by {block})",
            "coalesce(o.is_combination, false)",
            "coalesce(f.rowid, -1)",
            *levels,
            *numbers.values(),
        ],
        f"""from marts.observations as o
        join {_NUMBERED_PROBLEMS} as numbered on numbered.problem_id = o.problem_id
        left join marts.prompt_features as f on f.prompt_id = o.prompt_id
        {shares.join}
        where o.model = {literal(model)}
        order by {block}, o.prompt_id""",
    )
    own = Picked.whole(dict(zip(numbers, rest[len(factors) :], strict=True)), len(prompts))
    return Observations(
        problems,
        blocks,
        is_combination,
        dict(zip(factors, rest[: len(factors)], strict=True)),
        Picked([(features, prompts), *own.parts]),
    )


def read_columns(
    db: duckdb.DuckDBPyConnection, expressions: Sequence[str], source: str
) -> list[Any]:
    """Return one array per expression. NULL becomes NaN among numbers and None among texts."""
    selected = ", ".join(f"{expression} as _{i}" for i, expression in enumerate(expressions))
    table = db.sql(f"select {selected} {source}").to_arrow_table()
    return [column.to_numpy() for column in table.columns]
