"""Collecting the replies that a plan still lacks: which models are asked when, and for what."""

import asyncio
from collections.abc import Iterator, Sequence

from ingest.experiment.caller import Stop
from ingest.experiment.ledger import Ledger
from ingest.experiment.live import Listener, LiveRound
from ingest.experiment.plan import Plan
from ingest.providers.registry import check_provider
from ingest.study.model_settings import Coder, Model
from warehouse.errors import ExplainedError
from warehouse.progress import Progress


def collect(
    plan: Plan,
    problem_ids: list[str],
    coders: Sequence[Coder],
    ledger: Ledger,
    progress: Progress,
    listener: Listener | None = None,
) -> ExplainedError | None:
    """Get the problems' rephrasings and the coders' programs. If some stay missing, return why."""
    rephraser = plan.study.settings.rephraser
    models: list[Model] = [rephraser, *coders] if rephraser else [*coders]
    with progress.step("Planning requests"):
        busy = [model for model in models if any(plan.wanted(key, model) for key in problem_ids)]
        for model in busy:
            check_provider(model)
    if any(model.is_local for model in busy):
        listener = None  # It would compete with the model for this machine.
    stop = Stop()
    try:
        asyncio.run(_ask_in_turn(plan, problem_ids, busy, ledger, progress, stop, listener))
    except ExplainedError as reason:
        stop.because(reason)
    finally:
        ledger.flush()
    return stop.reason or stop.last_failure


async def _ask_in_turn(
    plan: Plan,
    problem_ids: list[str],
    models: list[Model],
    ledger: Ledger,
    progress: Progress,
    stop: Stop,
    listener: Listener | None,
) -> None:
    batches = None
    if ledger.has_open_batches() or any(model.batch for model in models):
        from ingest.experiment.batches import Batches

        # A batch that is out is paid for, so it comes in first, whatever the study now says.
        batches = Batches(ledger, plan.too_long, progress, stop)
        await batches.settle()
    for some_ids in _affordable_slices(plan, problem_ids, models, ledger):
        for group in _rounds(models):
            if stop.reason:
                return
            if not (batches and group[0].batch):
                await LiveRound(plan, group, ledger, stop, listener).run(some_ids, progress)
                continue
            requests = {
                r.reply_id: r for m in group for key in some_ids for r in plan.missing(key, m)
            }
            plan.save(ledger.db)
            await batches.send(list(requests.values()))
            await batches.settle()


def _rounds(models: list[Model]) -> list[list[Model]]:
    """Group the models that are asked together, and put the rephraser's group first.

    Servers are asked side by side, problem by problem, so that a run that stops early has whole
    problems to analyse. A local model needs the machine to itself, and batches take hours.
    """
    live = [model for model in models if not (model.is_local or model.batch)]
    coders: list[Model] = [model for model in models if isinstance(model, Coder)]
    first = [model for model in models if not isinstance(model, Coder) and model not in live]
    alone = [[coder] for coder in coders if coder.is_local]
    return [group for group in [first, live, *alone, [c for c in coders if c.batch]] if group]


def _affordable_slices(
    plan: Plan, problem_ids: list[str], models: list[Model], ledger: Ledger
) -> Iterator[list[str]]:
    """With batches, begin only the problems that the cap lets every model finish."""
    if not any(model.batch for model in models):
        yield problem_ids
        return
    chosen: list[str] = []
    most_usd = 0.0
    for key in problem_ids:
        usd = sum(request.most_usd for model in models for request in plan.wanted(key, model))
        if chosen and most_usd + usd > ledger.room_usd:
            yield chosen  # Replies cost less than their most, which leaves room for another slice.
            chosen, most_usd = [], 0.0
        if usd > ledger.room_usd:
            raise ledger.cap_reached(usd)
        chosen.append(key)
        most_usd += usd
    yield chosen
