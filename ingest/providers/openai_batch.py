"""The calls of OpenAI's Batch API, and the lines of its result files."""

import datetime
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import openai
from openai.types import Batch

from ingest.providers.base import PromptTooLongError, RejectedError, Reply, TransientError
from ingest.providers.openai_api import OpenAIProvider, connect
from ingest.providers.openai_format import endpoint_of, reply_of, reply_to_failure
from ingest.study.model_settings import Model
from warehouse.errors import ExplainedError, StoppedError, UserError

Body = dict[str, Any]

_LABEL = "promptcause_batch"
_CLOCKS_MAY_DIFFER = datetime.timedelta(days=1)


class NeverSentError(Exception):
    """The provider refused to create a batch, so nothing is owed for it."""

    def __init__(self, reason: ExplainedError) -> None:
        self.reason = reason


@asynccontextmanager
async def open_service(model: Model) -> AsyncIterator["BatchService"]:
    async with connect(model) as provider:
        yield BatchService(model, provider)


class BatchService:
    def __init__(self, model: Model, provider: OpenAIProvider) -> None:
        self._model = model
        self._provider = provider
        self._patient = provider.client.with_options(max_retries=5)
        self._url: Any = ("" if model.provider == "azure" else "/v1") + endpoint_of(model)

    async def upload(self, bodies: dict[str, str]) -> str:
        """Store the requests, each given as JSON under its id, and return the file's id."""
        lines = "".join(
            f'{{"custom_id": "{key}", "method": "POST", "url": "{self._url}", "body": {body}}}\n'
            for key, body in bodies.items()
        )
        with self._explained():
            upload = ("requests.jsonl", lines.encode())
            return (await self._patient.files.create(file=upload, purpose="batch")).id

    async def create(self, file_id: str, label: str) -> str:
        """Start the batch. This is never retried, since the first attempt may have gone through."""
        try:
            with self._explained():
                batch = await self._provider.client.batches.create(
                    input_file_id=file_id,
                    endpoint=self._url,
                    completion_window="24h",
                    metadata={_LABEL: label},
                )
        except UserError as refusal:
            raise NeverSentError(refusal) from None
        return batch.id

    async def find(self, label: str, recorded_at: datetime.datetime) -> str | None:
        earliest = (recorded_at.replace(tzinfo=datetime.UTC) - _CLOCKS_MAY_DIFFER).timestamp()
        with self._explained():
            async for batch in self._patient.batches.list(limit=100):  # The newest come first.
                if (batch.metadata or {}).get(_LABEL) == label:
                    return batch.id
                if batch.created_at < earliest:
                    break
        return None

    async def retrieve(self, provider_id: str) -> Batch:
        with self._explained():
            return await self._patient.batches.retrieve(provider_id)

    @staticmethod
    def has_ended(batch: Batch) -> bool:
        return batch.status in ("completed", "failed", "expired", "cancelled")

    async def outcomes(self, batch: Batch, bodies: dict[str, Body]) -> dict[str, Reply | Exception]:
        """Return what became of each request. Lines come in any order, from two files, or never."""
        errors = [error.message or "" for error in (batch.errors and batch.errors.data) or []]
        message = self._provider.without_key(" ".join([f"the batch {batch.status}.", *errors[:3]]))
        # A line that we never see may have been among the replies.
        unseen = TransientError(message, may_be_billed=bool(batch.output_file_id))
        outcomes: dict[str, Reply | Exception] = dict.fromkeys(bodies, unseen)
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            content = b""
            # Result files are deleted after some weeks, and waiting longer will not bring one back.
            with self._explained(), suppress(openai.NotFoundError):
                content = (await self._patient.files.content(file_id)).content
            for text in content.splitlines():
                # A damaged line costs only itself.
                with suppress(ValueError, LookupError, TypeError, AttributeError):
                    line = json.loads(text)
                    outcomes[line["custom_id"]] = self._outcome(line, bodies[line["custom_id"]])
        return outcomes

    def _outcome(self, line: dict[str, Any], body: Body) -> Reply | Exception:
        response = line.get("response") or {}
        try:
            if response.get("status_code") == 200:
                return reply_of(body, response.get("body"))
            error = self._provider.without_key(
                json.dumps(response.get("body") or line.get("error"))
            )
            return reply_to_failure(self._model, body, response.get("status_code", 500), error)
        except (PromptTooLongError, RejectedError, TransientError, ExplainedError) as failure:
            return failure

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIError as error:
            message = self._provider.without_key(str(error))[:400]
            where = f"the model {self._model.model!r}"
            if isinstance(error, openai.APIStatusError) and error.status_code < 408:
                raise UserError(
                    f"the Batch API refused ({message}).",
                    where=where,
                    fix="check the key, which must be that of any batch that is out, and that this "
                    "server takes batches.",
                ) from None
            raise StoppedError(
                f"the Batch API did not answer ({message}).",
                where=where,
                fix="run again later; a batch that was sent will be found, not sent again.",
            ) from None
