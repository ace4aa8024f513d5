"""The Batch API: cheaper replies within a day, from batches that outlive the run that sent them."""

import asyncio
import json
import uuid
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any

from ingest.experiment.caller import failure_of
from ingest.experiment.ledger import Ledger, now, spent_usd
from ingest.providers import openai_api
from ingest.providers.base import PromptTooLongError, RejectedError, Request, TransientError
from ingest.providers.openai_batch import BatchService
from ingest.providers.openai_format import body_of
from ingest.study.settings import Model
from warehouse.errors import ExplainedError
from warehouse.keys import key_of
from warehouse.progress import Advance, Progress

# The API's limits are 50,000 requests and 200 MB.
_MAX_REQUESTS = 50_000
_MAX_BYTES = 180_000_000
_LONGEST_POLL_SECONDS = 60


async def collect_in_batches(
    models: list[Model],
    problems: list[list[Request]],
    ledger: Ledger,
    too_long: set[str],
    progress: Progress,
) -> ExplainedError | None:
    """Settle the batches that are out, and send whole problems while the budget allows."""
    total = len({request.reply_id for requests in problems for request in requests})
    total += sum(len(lines) for model in models for *_, lines in ledger.unsettled_batches(model))
    async with AsyncExitStack() as stack:
        advance = stack.enter_context(progress.stage("Waiting for batches", total))
        queues = {}
        for model in {key_of(model.identity): model for model in models}.values():
            provider = await stack.enter_async_context(openai_api.connect(model))
            service = BatchService(model, provider)
            queues[key_of(model.identity)] = _Queue(model, service, ledger, too_long, advance)
        sent: set[str] = set()
        while True:
            await asyncio.gather(*(queue.settle_all() for queue in queues.values()))
            # A line that failed is sent again by the next run, not by this one.
            done = ledger.replies.keys() | too_long | sent
            waiting = [[r for r in requests if r.reply_id not in done] for requests in problems]
            if not any(waiting):
                return next((queue.failure for queue in queues.values() if queue.failure), None)
            affordable = {r.reply_id: r for r in _affordable(waiting, ledger.room_usd)}
            if not affordable:
                raise ledger.cap_reached()
            sent |= affordable.keys()
            for key, queue in queues.items():
                queue.record([r for r in affordable.values() if key_of(r.model.identity) == key])


def _affordable(problems: list[list[Request]], room_usd: float) -> Iterator[Request]:
    for requests in problems:
        room_usd -= sum(request.most_usd for request in requests)
        if room_usd < 0:
            return
        yield from requests


class _Queue:
    """One model's batches."""

    def __init__(
        self,
        model: Model,
        service: BatchService,
        ledger: Ledger,
        too_long: set[str],
        advance: Advance,
    ) -> None:
        self._model = model
        self._service = service
        self._ledger = ledger
        self._too_long = too_long
        self._advance = advance
        self._key = key_of(model.identity)
        self.failure: ExplainedError | None = None

    def record(self, requests: list[Request]) -> None:
        """Store the batches first. Whoever then finds one that the provider lacks sends it."""
        batches: list[list[dict[str, Any]]] = []
        size = 0
        for request in requests:
            body = json.dumps(body_of(request))
            if not batches or len(batches[-1]) == _MAX_REQUESTS or size + len(body) > _MAX_BYTES:
                batches.append([])
                size = 0
            size += len(body)
            line = {"reply_id": request.reply_id, "sample": request.sample, "usd": request.most_usd}
            batches[-1].append(line | {"body": body})
        for lines in batches:
            row = {"batch_id": uuid.uuid4().hex, "model_key": self._key, "created_at": now()}
            self._ledger.add("raw.batches", row | {"requests": lines})
        self._commit()

    async def settle_all(self) -> None:
        batches = self._ledger.unsettled_batches(self._model)
        await asyncio.gather(*(self._settle(*batch) for batch in batches))

    async def _settle(self, batch_id: str, created_at: Any, requests: list[dict[str, Any]]) -> None:
        lines = {line["reply_id"]: line for line in requests}
        bodies = {reply_id: json.loads(line["body"]) for reply_id, line in lines.items()}
        try:
            batch = await self._service.find_or_send(batch_id, created_at, bodies)
        except RejectedError as error:  # It was never accepted, so nothing is owed for it.
            self._close(batch_id, "rejected")
            raise failure_of(self._model, error) from None
        shown, pause = 0, 0.5
        while not self._service.has_ended(batch):
            await asyncio.sleep(pause)
            pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)
            batch = await self._service.refreshed(batch)
            finished = batch.request_counts.completed if batch.request_counts else 0
            self._advance(finished - shown, f"${self._ledger.spent_usd:.2f} spent or set aside")
            shown = finished

        for reply_id, outcome in (await self._service.outcomes(batch, bodies)).items():
            if isinstance(outcome, PromptTooLongError):
                self._too_long.add(reply_id)
            elif isinstance(outcome, RejectedError | TransientError):
                self.failure = failure_of(self._model, outcome)
            elif isinstance(outcome, ExplainedError):
                self.failure = outcome
            elif reply_id not in self._ledger.replies:
                line = lines[reply_id]
                self._ledger.add_reply(
                    self._model, reply_id, line["sample"], outcome, line["usd"], None
                )
        self._close(batch_id, batch.status)
        self._advance(len(lines) - shown, f"${self._ledger.spent_usd:.2f} spent")

    def _close(self, batch_id: str, status: str) -> None:
        self._ledger.add("raw.settled_batches", {"batch_id": batch_id, "status": status})
        self._commit()

    def _commit(self) -> None:
        self._ledger.flush()
        self._ledger.spent_usd = spent_usd(self._ledger.db)
