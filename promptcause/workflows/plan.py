"""`promptcause plan`: what the next run would cost, and what the whole study could detect."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from analysis.study import MIN_PROBLEMS
from ingest.experiment.forecast import Forecast, forecast
from ingest.experiment.ledger import spent_usd
from ingest.experiment.plan import Plan
from ingest.grading.pool import Pool
from ingest.grading.stage import Grader
from ingest.inputs import load_inputs
from ingest.study.loading import Study, load_study
from ingest.study.model_settings import Model
from promptcause.workflows.freshness import has_draft
from promptcause.workflows.readiness import lacks_for_calling, lacks_for_grading, lacks_room
from warehouse.reading import read
from warehouse.schema import FILE_NAME, migrate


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
    # SciPy takes seconds to import, which a mistake in the study's files should not wait for.
    from promptcause.workflows.plan_power import smallest_effect

    with _stored_work(study) as db, Pool(settings.grading) as unstarted:
        standings = Grader(settings.grading, inputs.problems, unstarted).standings(db)
        plan = Plan(
            study, [p for key, p in inputs.problems.items() if standings[key].is_usable], db
        )
        estimates = [
            _estimate(coder.name, forecast(plan, coder), smallest_effect(plan, coder, db))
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
