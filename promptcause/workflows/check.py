"""`promptcause check`: a gate on one level of one factor, for a team's CI."""

import math
from pathlib import Path
from typing import NamedTuple

import duckdb

from analysis.baselines import baselines_of
from analysis.dictionary import read_factors, read_metrics
from analysis.gate import Evidence, Verdict, judge
from analysis.study import REPHRASED, Level, Measure
from ingest.study.loading import STUDY_FILE, load_study
from promptcause.workflows.freshness import is_finished, is_up_to_date, key_of_inputs
from promptcause.workflows.names import require_known
from warehouse.errors import UserError
from warehouse.reading import find_warehouse, read
from warehouse.schema import FILE_NAME, identifier

_EVIDENCE = """
    with observed as (
        select model, prompt_id, problem_id, {factor} = $level as is_level,
            if(isfinite({metric}), {metric}, null) as value
        from marts.observations where {is_compared}
    ),
    problems as (
        select
            model,
            min(value) filter (is_level) < max(value) filter (not is_level) as is_lower,
            max(value) filter (is_level) > min(value) filter (not is_level) as is_higher
        from observed group by model, problem_id
    ),
    counts as (
        select
            model,
            count(is_lower) as n_problems,
            count(*) filter (is_lower) as n_lower,
            count(*) filter (is_higher) as n_higher,
            count(*) filter (is_lower or is_higher) as n_varying
        from problems group by model
    ),
    samples as (
        select model, prompt_id, is_level, value is null
            or coalesce(ungraded_reason in ('no_reply', 'prompt_too_long', 'filtered'), false)
            -- An average hides the samples that it had to leave out, such as unparsable ones.
            or (own is null and count(own) over (partition by model, prompt_id) > 0) as is_lost
        from observed join marts.programs using (model, prompt_id)
        left join (select program_id, {own} as own from marts.program_metrics) using (program_id)
    ),
    prompts as (
        select model, is_level, avg(is_lost::integer) as lost
        from samples group by model, prompt_id, is_level
        union all
        select model, {factor} = $level, 1
        from (select model from counts) as models, marts.missing_prompts
        where {is_compared} and reason != 'no_prose'
    ),
    losses as (
        select model, abs(avg(lost) filter (is_level) - avg(lost) filter (not is_level)) as gap
        from prompts group by model
    )
    select model, effect, ci_low, ci_high, note, coalesce(columns(counts.* exclude (model)), 0),
        coalesce(gap, 0)
    from results.effects
    left join counts using (model)
    left join losses using (model)
    where factor = $factor and level = $level and metric = $metric
    order by model
"""


class Gate(NamedTuple):
    metric: Measure
    verdicts: list[Verdict]  # one for each model
    baselines: list[float | None]  # the reference's average, for each verdict


def check_level(
    target: Path, metric_name: str, factor: str, level_name: str, margin: float
) -> Gate:
    warehouse = find_warehouse(target)
    _require_fresh(warehouse)
    with read(warehouse) as db:
        metric, level = _metric(db, metric_name), _level(db, factor, level_name)
        if not (math.isfinite(margin) and margin >= 0) or (metric.is_share and margin >= 1):
            raise UserError(
                f"{margin:g} is no margin for `{metric.name}`.",
                where="--margin",
                fix="give the loss that you would accept, as a positive number in the metric's "
                "own units. For a share, 0.02 is two percentage points.",
            )
        verdicts = [judge(each, metric, margin) for each in read_evidence(db, metric, level)]
        known = baselines_of(db, [level], [metric])
        return Gate(metric, verdicts, [known.get((each.model, metric.name)) for each in verdicts])


def read_evidence(db: duckdb.DuckDBPyConnection, metric: Measure, level: Level) -> list[Evidence]:
    factor, name = identifier(level.factor), identifier(metric.name)
    has_samples = metric.name in db.table("marts.program_metrics").columns
    is_compared = f"{factor} in ($level, $reference)"
    if level.factor == REPHRASED:  # Its effect is that of the plain rephrasing alone.
        is_compared += " and is_combination is not true"
    own = name if has_samples else "null"
    query = _EVIDENCE.format(factor=factor, metric=name, own=own, is_compared=is_compared)
    names = {"factor": level.factor, "level": level.name, "reference": level.reference}
    return [Evidence(*row) for row in db.execute(query, names | {"metric": metric.name}).fetchall()]


def _require_fresh(warehouse: Path) -> None:
    """Yesterday's results would pass today's template. A bare file can only be unfinished."""
    has_study = warehouse.name == FILE_NAME and warehouse.with_name(STUDY_FILE).is_file()
    study = load_study(warehouse.parent) if has_study else None
    if study and is_up_to_date(study, key_of_inputs(study)):
        return
    if not is_finished(warehouse):
        raise UserError(
            "this study is unfinished: its last run stopped early, or its tables changed since.",
            where=warehouse,
            fix="let `promptcause run` finish, without --pilot or --until, and check again.",
        )
    if study:
        raise UserError(
            "these results are stale: the study, its files or promptcause changed after the last "
            "run, or another run has begun.",
            where=warehouse,
            fix="let `promptcause run` finish, and check again. It asks only for missing replies.",
        )


def _metric(db: duckdb.DuckDBPyConnection, name: str) -> Measure:
    metrics = {metric.name: metric for metric in read_metrics(db)}
    require_known(name, metrics, "measured metric", where="--metric")
    if metrics[name].good_direction is None:
        directed = ", ".join(each.name for each in metrics.values() if each.good_direction)
        raise UserError(
            f"neither more nor less of `{name}` is better, so it cannot be a gate.",
            where="--metric",
            fix=f"use one of: {directed}.",
        )
    return metrics[name]


def _level(db: duckdb.DuckDBPyConnection, factor: str, name: str) -> Level:
    factors = read_factors(db)
    require_known(factor, factors, "factor", where="--factor")
    require_known(name, factors[factor], f"`{factor}` level", where="--level")
    reference, *others = factors[factor]
    if name == reference:
        raise UserError(
            f"`{name}` is the reference that the other levels are compared with.",
            where="--level",
            fix=f"use one of: {', '.join(others)}.",
        )
    return factors[factor][name]
