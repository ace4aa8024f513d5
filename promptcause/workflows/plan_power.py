"""The smallest effect that a planned study could detect."""

import duckdb

from analysis.power import Noise, PlannedPrompt, noise_of_pilot, smallest_effects
from analysis.study import MIN_PROBLEMS
from ingest.experiment.plan import Plan
from ingest.study.factors import REPHRASED
from ingest.study.model_settings import Coder
from warehouse.dictionary import built_in_columns
from warehouse.schema import tables_in

# Variances of `solved` to assume before a pilot: between samples, prompts and problems' effects.
_SAMPLE_VARIANCE, _PROMPT_VARIANCE, _EFFECT_VARIANCE = 0.08, 0.04, 0.01


def smallest_effect(plan: Plan, coder: Coder, db: duckdb.DuckDBPyConnection) -> float | None:
    """For `solved`, and for the level that is hardest to measure."""
    settings = plan.study.settings
    levels = [
        (f.name, level) for f in plan.study.factors for level in f.levels if level != f.reference
    ]
    if not levels or len(plan.slots) < MIN_PROBLEMS:
        return None
    planned = [
        PlannedPrompt(
            slot.problem.problem_id, slot.assignment.levels, slot.assignment.is_combination
        )
        for slot in plan.all_slots()
    ]
    assumed = Noise(_PROMPT_VARIANCE + _SAMPLE_VARIANCE / settings.design.samples, _EFFECT_VARIANCE)
    pilot = _observations(db, coder)
    noise = noise_of_pilot(list(pilot[0]), levels, pilot[1]) or assumed
    n_metrics = list(built_in_columns().values()).count("metric")
    effects = smallest_effects(
        planned, levels, noise, len(settings.models) * len(levels) * n_metrics
    )
    # Plain rephrasing has one prompt in each problem, however large the design is.
    chosen = [
        e for e, (factor, _) in zip(effects, levels, strict=True) if e and factor != REPHRASED
    ]
    return max(chosen, default=None)


def _observations(
    db: duckdb.DuckDBPyConnection, coder: Coder
) -> tuple[list[PlannedPrompt], list[float]]:
    if "marts.observations" not in tables_in(db, "marts"):
        return [], []
    query = "from marts.observations where model = ? and solved is not null order by problem_id"
    rows = db.sql(query, params=[coder.name]).to_arrow_table().to_pylist()
    prompts = [PlannedPrompt(row["problem_id"], row, row["is_combination"]) for row in rows]
    return prompts, [row["solved"] for row in rows]
