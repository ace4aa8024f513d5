"""The calls of OpenAI's Batch API, and the lines of its result files."""

import datetime
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openai
from openai.types import Batch

from ingest.providers.base import PromptTooLongError, RejectedError, Reply, TransientError
from ingest.providers.openai_api import OpenAIProvider
from ingest.providers.openai_format import endpoint_of, reply_of, reply_to_failure
from ingest.study.settings import Model
from warehouse.errors import ExplainedError, StoppedError

Bodies = dict[str, dict[str, Any]]
Outcome = Reply | PromptTooLongError | RejectedError | TransientError | ExplainedError

_LABEL = "promptcause_batch"
_CLOCKS_MAY_DIFFER = datetime.timedelta(days=1)


class BatchService:
    def __init__(self, model: Model, provider: OpenAIProvider) -> None:
        self._model = model
        self._provider = provider
        # Creating a batch is never retried: the first attempt may have gone through.
        self._patient = provider.client.with_options(max_retries=5)
        self._url: Any = ("" if model.provider == "azure" else "/v1") + endpoint_of(model)

    async def find_or_send(
        self, label: str, recorded_at: datetime.datetime, bodies: Bodies
    ) -> Batch:
        """Return the provider's batch with our label, which is sent only if there is none."""
        earliest = (recorded_at.replace(tzinfo=datetime.UTC) - _CLOCKS_MAY_DIFFER).timestamp()
        with self._resumable():
            async for batch in self._patient.batches.list(limit=100):  # The newest come first.
                if (batch.metadata or {}).get(_LABEL) == label:
                    return batch
                if batch.created_at < earliest:
                    break
            lines = "".join(
                json.dumps({"custom_id": key, "method": "POST", "url": self._url, "body": body})
                + "\n"
                for key, body in bodies.items()
            )
            upload = (f"{label}.jsonl", lines.encode())
            try:
                file = await self._patient.files.create(file=upload, purpose="batch")
                return await self._provider.client.batches.create(
                    input_file_id=file.id,
                    endpoint=self._url,
                    completion_window="24h",
                    metadata={_LABEL: label},
                )
            except openai.BadRequestError as error:
                raise RejectedError(self._provider.without_key(error.response.text)[:400]) from None

    async def refreshed(self, batch: Batch) -> Batch:
        with self._resumable():
            return await self._patient.batches.retrieve(batch.id)

    @staticmethod
    def has_ended(batch: Batch) -> bool:
        return batch.status in ("completed", "failed", "expired", "cancelled")

    async def outcomes(self, batch: Batch, bodies: Bodies) -> dict[str, Outcome]:
        """Return what became of each request. Lines come in any order, from two files, or never."""
        errors = [error.message or "" for error in (batch.errors and batch.errors.data) or []]
        unanswered = self._provider.without_key(
            " ".join([f"the batch {batch.status}.", *errors[:3]])
        )
        outcomes: dict[str, Outcome] = dict.fromkeys(bodies, TransientError(unanswered))
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            with self._resumable():
                content = (await self._patient.files.content(file_id)).content
            for line in map(json.loads, filter(bytes.strip, content.splitlines())):
                if (key := line.get("custom_id")) in bodies:
                    outcomes[key] = self._outcome(line, bodies[key])
        return outcomes

    def _outcome(self, line: dict[str, Any], body: dict[str, Any]) -> Outcome:
        response = line.get("response") or {}
        try:
            if response.get("status_code") == 200:
                return reply_of(body, response.get("body"))
            error = self._provider.without_key(
                json.dumps(response.get("body") or line.get("error"))
            )
            if not response:
                return TransientError(error[:400])
            return reply_to_failure(self._model, body, response.get("status_code", 500), error)
        except (PromptTooLongError, RejectedError, TransientError, ExplainedError) as failure:
            return failure

    @contextmanager
    def _resumable(self) -> Iterator[None]:
        try:
            yield
        except openai.APIError as error:
            message = self._provider.without_key(str(error))
            if isinstance(error, openai.APIStatusError) and error.status_code in (401, 403, 404):
                reply_to_failure(self._model, {}, error.status_code, message)
            raise StoppedError(
                f"the Batch API did not answer as it should ({message[:400]}).",
                where=f"the model {self._model.model!r}",
                fix="run again later; a batch that was sent will be found, not sent again.",
            ) from None
