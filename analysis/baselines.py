"""What a change starts from: each metric's average on the prompts that it is compared with."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import duckdb

from analysis.study import REPHRASED, Level, Measure
from warehouse.schema import identifier, literal

if TYPE_CHECKING:
    from analysis.effects import Effect

Baselines = dict[tuple[str, str], float]  # by model and metric; left out where unmeasured

_COMPARED = """(
    with changed as (from marts.observations as o where {has_a_level})
    select o.* from marts.observations as o
    semi join changed as c on (c.model = o.model and c.problem_id = o.problem_id)
    where {at_reference}
    qualify ({likeness}) = max({likeness}) over (partition by o.model)
)"""
_ALIKE = """
    if(o.{column} in (select c.{column} from changed as c where c.model = o.model), 1, 0)
"""


def baselines_of(
    db: duckdb.DuckDBPyConnection, levels: Sequence[Level], metrics: Sequence[Measure]
) -> Baselines:
    """Average the levels' references, on the problems that got a level. With none, all prompts."""
    if not levels:
        return _means(db, "marts.observations", metrics)
    # An intention is set against other rephrasings, though the original lacks it too.
    likeness = "2 * " + _ALIKE.format(column="is_combination")
    if REPHRASED in db.table("marts.observations").columns:
        likeness += " + " + _ALIKE.format(column=REPHRASED)
    rows = _COMPARED.format(
        has_a_level=" or ".join(_is_at(level.factor, level.name) for level in levels),
        at_reference=" and ".join(_is_at(level.factor, level.reference) for level in levels),
        likeness=likeness,
    )
    return _means(db, rows, metrics)


def baselines_of_prompts(
    db: duckdb.DuckDBPyConnection, prompt_ids: Sequence[str], metrics: Sequence[Measure]
) -> Baselines:
    listing = ", ".join(map(literal, prompt_ids))
    return _means(db, f"(from marts.observations where prompt_id in ({listing}))", metrics)


def baseline_finder(
    db: duckdb.DuckDBPyConnection, metrics: Sequence[Measure]
) -> Callable[["Effect"], float | None]:
    """One query serves all of a level's effects, and only levels that are asked about get one."""
    of_level = functools.cache(lambda level: baselines_of(db, [level], metrics))
    return lambda effect: of_level(effect.level).get((effect.model, effect.metric.name))


def _is_at(factor: str, level: str) -> str:
    return f"o.{identifier(factor)} = {literal(level)}"


def _means(db: duckdb.DuckDBPyConnection, rows: str, metrics: Sequence[Measure]) -> Baselines:
    """Each problem counts once, however many prompts it has."""
    names = [identifier(metric.name) for metric in metrics]
    by_problem = "".join(f", avg(if(isfinite({n}), {n}, null)) as {n}" for n in names)
    found = db.sql(f"""
        select model {"".join(f", avg({name})" for name in names)}
        from (select model {by_problem} from {rows} group by model, problem_id)
        group by model
    """)
    return {
        (model, metric.name): mean
        for model, *means in found.fetchall()
        for metric, mean in zip(metrics, means, strict=True)
        if mean is not None
    }
