"""Asking some models side by side, a few problems at a time."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack

from ingest.experiment.caller import Caller, Stop
from ingest.experiment.ledger import Ledger
from ingest.experiment.plan import Plan
from ingest.providers.base import PromptTooLongError, Request
from ingest.providers.registry import open_provider
from ingest.rows import Prompt
from ingest.study.model_settings import Coder, Model
from warehouse.progress import Advance, Progress

Listener = Callable[[list[Prompt]], None]
"""Is given a problem's prompts once their programs have been asked for, and committed."""


class LiveRound:
    def __init__(
        self, plan: Plan, models: list[Model], ledger: Ledger, stop: Stop, listener: Listener | None
    ) -> None:
        self._listener = listener
        self._plan = plan
        self._models = models
        self._rephrasers = [model for model in models if not isinstance(model, Coder)]
        self._coders = [model for model in models if isinstance(model, Coder)]
        self._ledger = ledger
        self._stop = stop
        self._callers: dict[int, Caller] = {}
        self._asking: dict[str, asyncio.Task[bool]] = {}

    async def run(self, problem_ids: list[str], progress: Progress) -> None:
        with progress.step("Planning requests"):
            sizes = {key: self._n_expected(key) for key in problem_ids}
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
                problems = ((key, sizes[key]) for key in order)
                await asyncio.gather(*(self._lane(problems, advance) for _ in range(lanes)))

    def _n_expected(self, problem_id: str) -> int:
        # Without the rephraser, prompts that are not there yet will not come.
        expected = self._plan.wanted if self._rephrasers else self._plan.missing
        return sum(len(expected(problem_id, model)) for model in self._models)

    async def _lane(self, problems: Iterator[tuple[str, int]], advance: Advance) -> None:
        for key, n_expected in problems:
            if self._stop.reason:
                return
            n_answered = 0
            for models in (self._rephrasers, self._coders):
                requests = [request for m in models for request in self._plan.missing(key, m)]
                with self._ledger.minding_the_disk():
                    self._plan.save(self._ledger.db)
                n_answered += await self._ask_all(requests, key, advance)
            # Some were never needed: their prompts came out the same as others, or not at all.
            advance(n_expected - n_answered - self._n_expected(key), self._spending())
            if self._listener and self._coders and not self._stop.reason:
                self._listener(self._plan.prompts([key]))

    async def _ask_all(self, requests: list[Request], problem_id: str, advance: Advance) -> int:
        """Wait for all these requests, and return how many were answered at our own asking."""
        own = []
        # Two prompts can come out the same, and their one reply is paid for once.
        for request in requests:
            if request.reply_id not in self._asking:
                own.append(asyncio.create_task(self._ask(request, problem_id, advance)))
                self._asking[request.reply_id] = own[-1]
        await asyncio.gather(*[self._asking[request.reply_id] for request in requests])
        return sum(task.result() for task in own)

    async def _ask(self, request: Request, problem_id: str, advance: Advance) -> bool:
        try:
            await self._callers[id(request.model)].ask(request, problem_id)
        except PromptTooLongError:
            self._plan.too_long.add(request.reply_id)
        del self._asking[request.reply_id]
        if is_answered := not self._plan.is_missing(request.reply_id):
            advance(1, self._spending())
        return is_answered

    def _spending(self) -> str:
        return f"${self._ledger.spent_usd:.2f} spent" if self._ledger.spent_usd else ""
