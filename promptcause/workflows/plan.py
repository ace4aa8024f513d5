"""`promptcause plan`: what the next run would cost, and what the whole study could detect."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from analysis.power import Noise, PlannedPrompt, noise_of_pilot, smallest_effects
from analysis.study import MIN_PROBLEMS
from ingest.experiment.forecast import Forecast, forecast
from ingest.experiment.ledger import spent_usd
from ingest.experiment.plan import Plan
from ingest.grading.pool import Pool
from ingest.grading.stage import Grader
from ingest.inputs import load_inputs
from ingest.study.factors import REPHRASED
from ingest.study.loading import Study, load_study
from ingest.study.settings import Coder, Model
from promptcause.workflows.freshness import has_draft
from promptcause.workflows.readiness import lacks_for_calling, lacks_for_grading, lacks_room
from warehouse.dictionary import built_in_columns
from warehouse.reading import read
from warehouse.schema import FILE_NAME, migrate, tables_in

# Variances of `solved` to assume before a pilot: between samples, prompts and problems' effects.
_SAMPLE_VARIANCE, _PROMPT_VARIANCE, _EFFECT_VARIANCE = 0.08, 0.04, 0.01


class Estimate(NamedTuple):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    most_usd: float | None
    seconds: int
    smallest_effect: float | None
    basis: str


def plan_study(target: Path) -> tuple[list[Estimate], list[str]]:
    """Return a row for the rephraser and each model, and sentences that sum them up."""
    study = load_study(target)
    settings, inputs = study.settings, load_inputs(study)
    if not settings.models:
        is_free = "This study only imports results, so a run calls no model and costs nothing."
        return [], [
            is_free,
            *inputs.imported.notes,
            *lacks_for_grading(inputs.problems.values(), settings.grading),
        ]
    with _stored_work(study) as db, Pool(settings.grading) as unstarted:
        standings = Grader(settings.grading, inputs.problems, unstarted).standings(db)
        plan = Plan(
            study, [p for key, p in inputs.problems.items() if standings[key].is_usable], db
        )
        estimates = [
            _estimate(coder.name, forecast(plan, coder), _smallest_effect(plan, coder, db))
            for coder in settings.models
        ]
        models: list[Model] = [*settings.models]
        rephraser = settings.rephraser if any(s.rephrasing for s in plan.all_slots()) else None
        if rephraser:
            models.insert(0, rephraser)
            estimates.insert(0, _estimate("(rephraser)", forecast(plan, rephraser), None))
        return estimates, [
            *_notes(plan, estimates, spent_usd(db)),
            *lacks_for_calling(m for m, each in zip(models, estimates, strict=True) if each.calls),
            *lacks_room([inputs.problems[key] for key in plan.slots], rephraser),
            *lacks_for_grading(inputs.problems.values(), settings.grading),
        ]


@contextmanager
def _stored_work(study: Study) -> Iterator[duckdb.DuckDBPyConnection]:
    path = study.folder / FILE_NAME
    with read(path) if path.exists() else duckdb.connect() as db:
        if not path.exists():
            migrate(db)
        yield db


def _estimate(name: str, usage: Forecast, smallest_effect: float | None) -> Estimate:
    basis = f"{usage.replies_seen} replies" if usage.replies_seen else "a guess"
    usd, most_usd, effect = (
        None if value is None else round(value, 4)
        for value in (usage.usd, usage.most_usd, smallest_effect)
    )
    return Estimate(name, *usage[:3], usd, most_usd, round(usage.seconds), effect, basis)


def _smallest_effect(plan: Plan, coder: Coder, db: duckdb.DuckDBPyConnection) -> float | None:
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


def _notes(plan: Plan, estimates: list[Estimate], spent: float) -> Iterator[str]:
    usd = sum(estimate.usd or 0 for estimate in estimates)
    duration = datetime.timedelta(seconds=sum(estimate.seconds for estimate in estimates))
    yield (
        f"{len(plan.slots):,} problems: {sum(each.calls for each in estimates):,} calls to go, for "
        f"about ${usd:,.2f} and {duration} (less where servers work side by side), then grading."
    )
    cap = plan.study.settings.budget.max_usd
    if cap is not None:
        outlook = "so the run would stop early" if spent + usd > cap else "which should be enough"
        yield f"${max(0, cap - spent):,.2f} of the ${cap:,.2f} cap is left, {outlook}."
    if len(plan.slots) < MIN_PROBLEMS:
        yield f"Effects get an interval only with {MIN_PROBLEMS} problems or more."
    elif any(estimate.smallest_effect for estimate in estimates):
        yield (
            "smallest_effect is the change in the share of programs that pass every test "
            "(0.05 is 5 points) that the whole study would find 4 times in 5, provided that "
            f"the share varies in {MIN_PROBLEMS} problems or more."
        )
    if any(estimate.basis == "a guess" for estimate in estimates):
        yield "After `promptcause run DIR --pilot 5`, real usage and noise replace the guesses."
    if has_draft(plan.study):
        yield "A run is unfinished. Its replies are kept, but count here only once it has ended."
