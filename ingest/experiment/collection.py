"""Collecting the replies that a plan still lacks."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack

from ingest.experiment.caller import Caller, Stop
from ingest.experiment.ledger import Ledger
from ingest.experiment.plan import Plan, Slot
from ingest.providers.base import PromptTooLongError, Request
from ingest.providers.registry import check_provider, open_provider
from ingest.study.settings import Coder, Model
from warehouse.errors import ExplainedError
from warehouse.progress import Advance, Progress


def collect(
    plan: Plan, ledger: Ledger, progress: Progress, coders: Sequence[Coder]
) -> ExplainedError | None:
    """Get the missing rephrasings and the coders' programs. If some stay missing, return why."""
    return asyncio.run(_Collection(plan, ledger, progress).run(coders))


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


class _Collection:
    def __init__(self, plan: Plan, ledger: Ledger, progress: Progress) -> None:
        self._plan = plan
        self._ledger = ledger
        self._progress = progress
        self._stop = Stop()
        self._failure: ExplainedError | None = None
        self._callers: dict[int, Caller] = {}
        self._asked: dict[str, asyncio.Task[None]] = {}

    async def run(self, coders: Sequence[Coder]) -> ExplainedError | None:
        rephraser = self._plan.study.settings.rephraser
        models: list[Model] = [rephraser, *coders] if rephraser else [*coders]
        # A batch that is out is paid for, so it comes in first, even if `batch` is now off.
        awaited = [m for m in models if not m.is_local and self._ledger.unsettled_batches(m)]
        busy = [model for model in models if self._has_work(model)]
        for model in [*awaited, *busy]:
            check_provider(model)
        try:
            if awaited:
                await self._batch_round(awaited, sends=False)
            for group in _rounds(busy):
                if not self._stop.reason:
                    await (self._batch_round if group[0].batch else self._live_round)(group)
        except ExplainedError as reason:
            self._stop.because(reason)
        finally:
            self._ledger.flush()
        return self._stop.reason or self._failure

    async def _live_round(self, models: list[Model]) -> None:
        coders = [model for model in models if isinstance(model, Coder)]
        rephrases = len(coders) < len(models)
        work = {
            problem_id: size
            for problem_id, slots in self._plan.slots.items()
            if (size := sum(self._work_in(s, coders, rephrases=rephrases) for s in slots))
        }
        if not work:
            return
        name = "Generating" if coders else "Rephrasing"
        async with AsyncExitStack() as stack:
            providers = [await stack.enter_async_context(open_provider(model)) for model in models]
            self._callers = {
                id(model): Caller(model, provider, self._ledger, self._stop)
                for model, provider in zip(models, providers, strict=True)
            }
            # Enough problems at once to keep every model busy, and no more.
            wanted = 2 * sum(model.concurrency for model in models)
            lanes = 1 + math.ceil(wanted * len(work) / sum(work.values()))
            problems = iter(work)
            with self._progress.stage(name, sum(work.values())) as advance:
                await asyncio.gather(*(self._lane(problems, coders, advance) for _ in range(lanes)))
        for caller in self._callers.values():
            self._failure = self._failure or caller.last_failure

    async def _lane(self, problems: Iterator[str], coders: list[Coder], advance: Advance) -> None:
        while not self._stop.reason and (problem_id := next(problems, None)) is not None:
            slots = self._plan.slots[problem_id]
            rephrasings = filter(None, map(self._plan.missing_rephrasing, slots))
            await self._ask(
                [r for r in rephrasings if id(r.model) in self._callers], problem_id, advance
            )
            requests = [r for slot in slots for r in self._plan.missing_generations(slot, coders)]
            self._plan.save(self._ledger.db)
            await self._ask(requests, problem_id, advance)

    async def _ask(self, requests: list[Request], problem_id: str, advance: Advance) -> None:
        async def ask(request: Request) -> None:
            try:
                await self._callers[id(request.model)].ask(request, problem_id)
            except PromptTooLongError:
                self._plan.too_long.add(request.reply_id)
            if request.reply_id in self._plan.replies or request.reply_id in self._plan.too_long:
                spent = self._ledger.spent_usd
                advance(1, f"${spent:.2f} spent" if spent else "")

        # Two prompts can come out the same, and their one reply is paid for once.
        for request in requests:
            if request.reply_id not in self._asked:
                self._asked[request.reply_id] = task = asyncio.create_task(ask(request))
                task.add_done_callback(lambda _, key=request.reply_id: self._asked.pop(key))  # type: ignore[misc]
        await asyncio.gather(*[self._asked[request.reply_id] for request in requests])

    async def _batch_round(self, models: list[Model], *, sends: bool = True) -> None:
        from ingest.experiment.batches import collect_in_batches

        coders = [model for model in models if isinstance(model, Coder)]
        problems = [
            [r for slot in slots for r in self._plan.missing_generations(slot, coders)]
            if coders
            else [r for slot in slots if (r := self._plan.missing_rephrasing(slot))]
            for slots in self._plan.slots.values()
            if sends
        ]
        self._plan.save(self._ledger.db)
        failure = await collect_in_batches(
            models, problems, self._ledger, self._plan.too_long, self._progress
        )
        self._failure = self._failure or failure

    def _has_work(self, model: Model) -> bool:
        if isinstance(model, Coder):
            return any(self._work_in(slot, [model]) for slot in self._plan.all_slots())
        return any(map(self._plan.missing_rephrasing, self._plan.all_slots()))

    def _work_in(self, slot: Slot, coders: Sequence[Coder], *, rephrases: bool = True) -> int:
        """Count the requests that the slot still needs, its rephrasing included."""
        if self._plan.missing_rephrasing(slot):
            return rephrases * (1 + len(coders) * self._plan.study.settings.design.samples)
        return len(self._plan.missing_generations(slot, coders))
