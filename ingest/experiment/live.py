"""Asking some models side by side, a few problems at a time."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import AsyncExitStack

from ingest.experiment.caller import Caller, Stop
from ingest.experiment.ledger import Ledger
from ingest.experiment.plan import Plan
from ingest.providers.base import PromptTooLongError, Request
from ingest.providers.registry import open_provider
from ingest.study.settings import Coder, Model
from warehouse.progress import Advance, Progress


class LiveRound:
    def __init__(self, plan: Plan, models: list[Model], ledger: Ledger, stop: Stop) -> None:
        self._plan = plan
        self._models = models
        self._rephrasers = [model for model in models if not isinstance(model, Coder)]
        self._coders = [model for model in models if isinstance(model, Coder)]
        self._ledger = ledger
        self._stop = stop
        self._callers: dict[int, Caller] = {}
        self._asking: dict[str, asyncio.Task[None]] = {}

    async def run(self, problem_ids: list[str], progress: Progress) -> None:
        # Without the rephraser, prompts that are not there yet will not come.
        expected = self._plan.wanted if self._rephrasers else self._plan.missing
        sizes = {key: sum(len(expected(key, m)) for m in self._models) for key in problem_ids}
        if not (total := sum(sizes.values())):
            return
        # Problems that failed before go last, or they could stop every run at the same place.
        failures = self._ledger.failures_by_problem()
        order = sorted(filter(sizes.get, sizes), key=lambda key: failures.get(key, 0))
        # Enough problems at once to keep every model busy, and no more.
        requests_at_once = 2 * sum(model.concurrency for model in self._models)
        lanes = 1 + math.ceil(requests_at_once * len(order) / total)

        async with AsyncExitStack() as stack:
            for model in self._models:
                provider = await stack.enter_async_context(open_provider(model))
                self._callers[id(model)] = Caller(model, provider, self._ledger, self._stop)
            with progress.stage("Generating" if self._coders else "Rephrasing", total) as advance:
                problems = iter(order)
                await asyncio.gather(*(self._lane(problems, advance) for _ in range(lanes)))

    async def _lane(self, problems: Iterator[str], advance: Advance) -> None:
        while not self._stop.reason and (key := next(problems, None)) is not None:
            for models in (self._rephrasers, self._coders):
                requests = [request for m in models for request in self._plan.missing(key, m)]
                with self._ledger.minding_the_disk():
                    self._plan.save(self._ledger.db)
                # Two prompts can come out the same, and their one reply is paid for once.
                for request in requests:
                    if request.reply_id not in self._asking:
                        task = asyncio.create_task(self._ask(request, key, advance))
                        self._asking[request.reply_id] = task
                await asyncio.gather(*[self._asking[request.reply_id] for request in requests])

    async def _ask(self, request: Request, problem_id: str, advance: Advance) -> None:
        try:
            await self._callers[id(request.model)].ask(request, problem_id)
        except PromptTooLongError:
            self._plan.too_long.add(request.reply_id)
        del self._asking[request.reply_id]
        if not self._plan.is_missing(request.reply_id):
            spent = self._ledger.spent_usd
            advance(1, f"${spent:.2f} spent" if spent else "")
