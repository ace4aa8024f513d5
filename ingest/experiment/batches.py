"""The Batch API: cheaper replies within a day, from batches that outlive the run that sent them."""

import asyncio
import datetime
import itertools
import json
import uuid
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

from openai.types import Batch

from ingest.experiment.caller import Stop, failure_of
from ingest.experiment.ledger import Ledger, now, spent_usd
from ingest.providers.base import PromptTooLongError, Reply, Request, TransientError
from ingest.providers.openai_batch import BatchService, NeverSentError, open_service
from ingest.providers.openai_format import body_of
from ingest.study.model_settings import Model
from warehouse.progress import Advance, Progress

# The API's limits are 50,000 requests and 200 MB.
_MAX_REQUESTS = 50_000
_MAX_BYTES = 180_000_000
_LONGEST_POLL_SECONDS = 60

_OPEN = """
    select batch_id, model, created_at, len(requests), provider_id from raw.batches
    left join raw.sent_batches using (batch_id)
    anti join raw.settled_batches using (batch_id)
"""
_LINES = "select unnest(requests) from raw.batches where batch_id = ?"


class _OpenBatch(NamedTuple):
    batch_id: str
    model: str
    """The model's settings when the batch was sent. The study file may have moved on."""
    created_at: datetime.datetime
    n_requests: int
    provider_id: str | None


class Batches:
    def __init__(self, ledger: Ledger, too_long: set[str], progress: Progress, stop: Stop) -> None:
        self._ledger = ledger
        self._too_long = too_long
        self._progress = progress
        self._stop = stop
        self._collecting = asyncio.Lock()  # One batch at a time is all that memory need hold.

    async def send(self, requests: list[Request]) -> None:
        if (most_usd := sum(each.most_usd for each in requests)) > self._ledger.room_usd:
            raise self._ledger.cap_reached(most_usd)
        for _, group in itertools.groupby(requests, lambda request: id(request.model)):
            its_requests = list(group)
            async with open_service(model := its_requests[0].model) as service:
                for lines in _split(its_requests):
                    await self._send(service, model, lines)

    async def settle(self) -> None:
        """Wait for every batch that is out, from this run or before, and store its replies."""
        batches = [_OpenBatch(*row) for row in self._ledger.db.sql(_OPEN).fetchall()]
        total = sum(batch.n_requests for batch in batches)
        async with AsyncExitStack() as stack:
            advance = stack.enter_context(self._progress.stage("Waiting for batches", total))
            waits = []
            for batch in batches:
                model = Model.model_validate_json(batch.model)
                service = await stack.enter_async_context(open_service(model))
                waits.append((service, model, batch))
            await asyncio.gather(*(self._settle(*wait, advance) for wait in waits))

    async def _send(self, service: BatchService, model: Model, lines: list[dict[str, Any]]) -> None:
        batch_id = uuid.uuid4().hex
        file_id = await service.upload({line["reply_id"]: line["body"] for line in lines})
        # Recorded first: if we die while creating it, the next run looks for it by this id.
        settings = model.model_dump_json(exclude_unset=True, exclude={"name"})
        row = {"batch_id": batch_id, "model": settings, "created_at": now(), "requests": lines}
        self._commit("raw.batches", row)
        try:
            provider_id = await service.create(file_id, batch_id)
        except NeverSentError as error:
            self._commit("raw.settled_batches", {"batch_id": batch_id, "status": "refused"})
            raise error.reason from None
        self._commit("raw.sent_batches", {"batch_id": batch_id, "provider_id": provider_id})

    async def _settle(
        self, service: BatchService, model: Model, stored: _OpenBatch, advance: Advance
    ) -> None:
        provider_id = stored.provider_id or await service.find(stored.batch_id, stored.created_at)
        if provider_id is None:
            self._commit("raw.settled_batches", {"batch_id": stored.batch_id, "status": "unsent"})
            return
        shown, pause = 0, 0.5
        while not service.has_ended(batch := await service.retrieve(provider_id)):
            finished = batch.request_counts.completed if batch.request_counts else 0
            advance(finished - shown, f"${self._ledger.spent_usd:.2f} spent or set aside")
            await asyncio.sleep(pause)
            shown, pause = finished, min(1.5 * pause, _LONGEST_POLL_SECONDS)

        async with self._collecting:
            await self._collect(service, model, stored.batch_id, batch)
        advance(stored.n_requests - shown, f"${self._ledger.spent_usd:.2f} spent")

    async def _collect(
        self, service: BatchService, model: Model, batch_id: str, batch: Batch
    ) -> None:
        rows = self._ledger.db.execute(_LINES, [batch_id]).fetchall()
        lines = {line["reply_id"]: line for (line,) in rows}
        bodies = {reply_id: json.loads(line["body"]) for reply_id, line in lines.items()}
        for reply_id, outcome in (await service.outcomes(batch, bodies)).items():
            line = lines[reply_id]
            if isinstance(outcome, PromptTooLongError):
                self._too_long.add(reply_id)
            elif not isinstance(outcome, Reply):
                self._stop.last_failure = failure_of(model, outcome)
                if isinstance(outcome, TransientError) and outcome.may_be_billed:
                    self._ledger.add_possible_charge(line["usd"])
            elif reply_id not in self._ledger.replies:
                self._ledger.add_reply(model, reply_id, line["sample"], outcome, line["usd"], None)
        self._commit("raw.settled_batches", {"batch_id": batch_id, "status": batch.status})

    def _commit(self, table: str, row: dict[str, Any]) -> None:
        self._ledger.add(table, row)
        self._ledger.flush()
        self._ledger.spent_usd = spent_usd(self._ledger.db)


def _split(requests: list[Request]) -> Iterator[list[dict[str, Any]]]:
    lines: list[dict[str, Any]] = []
    size = 0
    for request in requests:
        body = json.dumps(body_of(request))
        if len(lines) == _MAX_REQUESTS or size + len(body) > _MAX_BYTES:
            yield lines
            lines, size = [], 0
        size += len(body)
        line = {"reply_id": request.reply_id, "sample": request.sample, "usd": request.most_usd}
        lines.append(line | {"body": body})
    if lines:
        yield lines
