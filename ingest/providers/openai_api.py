"""OpenAI, Azure OpenAI and any compatible server, through the openai SDK."""

import email.utils
import os
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
import openai

from ingest.providers.base import Reply, Request, SetupError, TransientError
from ingest.providers.openai_format import body_of, endpoint_of, reply_of, reply_to_failure
from ingest.study.model_settings import OPENAI_URL, Model

_COUNTS_THE_REPLY = re.compile(r"max_tokens|max_completion_tokens|in the completion|output tokens")


def check(model: Model) -> None:
    _key_of(model)


@asynccontextmanager
async def connect(model: Model, key: str | None = None) -> AsyncIterator["OpenAIProvider"]:
    key = key or _key_of(model)
    url = (model.base_url or OPENAI_URL).rstrip("/")
    options: dict[str, Any] = {
        "api_key": key or "none",
        "max_retries": 0,  # The budget must know of every attempt, so retrying is ours.
        "timeout": httpx2.Timeout(model.request_timeout, connect=min(10, model.request_timeout)),
        # The environment's proxy is not for loopback.
        "http_client": openai.DefaultAsyncHttpxClient(trust_env=model.is_hosted),
    }
    client: openai.AsyncOpenAI
    if model.provider == "azure":
        url = re.sub(r"/openai(/v1)?$", "", url) + (
            "/openai" if model.api_version else "/openai/v1"
        )
    if model.api_version:
        client = openai.AsyncAzureOpenAI(base_url=url, api_version=model.api_version, **options)
    else:
        client = openai.AsyncOpenAI(base_url=url, **options)
    if model.base_url:  # These come from the environment, and are meant for OpenAI alone.
        client.organization = client.project = None
    async with client:
        yield OpenAIProvider(model, client, key)


class OpenAIProvider:
    def __init__(self, model: Model, client: openai.AsyncOpenAI, key: str | None) -> None:
        self.client = client
        self._model = model
        self._key = key
        self._renamed: dict[str, str | None] = {}
        """Fields of ours that this server wants under another name, or not at all."""

    async def complete(self, request: Request) -> Reply:
        body = body_of(request)
        while True:
            body = {
                new: value for key, value in body.items() if (new := self._renamed.get(key, key))
            }
            try:
                # The SDK's typed methods would cost more CPU than the rest of a request.
                payload = await self.client.post(
                    endpoint_of(self._model), body=body, cast_to=object
                )
            except openai.APIStatusError as error:
                status, text = error.status_code, self.without_key(error.response.text)
                if status not in (400, 422) or not self._adapt(body, text):
                    wait = _retry_after(error.response.headers)
                    return reply_to_failure(self._model, body, status, text, wait)
            except (openai.APIError, ValueError) as error:
                cause = error.__cause__ or error
                never_sent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
                message = self.without_key(f"{type(cause).__name__}: {cause}")
                raise TransientError(message, may_be_billed=not never_sent) from None
            else:
                if (
                    isinstance(payload, dict)
                    and payload.get("error")
                    and not payload.get("choices")
                ):
                    text = self.without_key(str(payload["error"]))  # Some send errors as a success.
                    return reply_to_failure(self._model, body, 400, text)
                return reply_of(body, payload)

    def without_key(self, text: str) -> str:
        """Servers quote a refused key back, and their words end up in our messages."""
        text = " ".join(text.split())
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", text) if self._key else text

    def _adapt(self, body: dict[str, Any], complaint: str) -> bool:
        """Meet a complaint about a field that we chose, and say whether that was possible."""
        limit = "max_tokens" if "max_tokens" in body else "max_completion_tokens"
        unsupported = re.search(r"(?i)unknown|unsupported|not support|unrecogni|extra", complaint)
        if unsupported and "seed" in body.keys() - self._model.params and "seed" in complaint:
            self._renamed["seed"] = None
        elif unsupported and limit == "max_tokens" and "max_completion_tokens" in complaint:
            self._renamed["max_tokens"] = "max_completion_tokens"
        elif body[limit] and "context" in complaint and _COUNTS_THE_REPLY.search(complaint):
            # The prompt may fit with a shorter reply: ask for what room is left.
            body[limit] = None
        else:
            return False
        return True


def _key_of(model: Model) -> str | None:
    # OpenAI's key goes to another server only if the study says so.
    default = "OPENAI_API_KEY" if (model.base_url or OPENAI_URL).rstrip("/") == OPENAI_URL else None
    name = model.api_key_env or ("AZURE_OPENAI_API_KEY" if model.provider == "azure" else default)
    key = os.environ.get(name, "").strip() if name else None
    if (name and not key and model.is_hosted) or (key and not re.fullmatch(r"[!-~]+", key)):
        raise SetupError(
            model,
            f"the environment variable {name} is not set, or does not hold a key.",
            fix=f"export {name} with the key, and run again.",
            key="api_key_env",
        )
    return key or None


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0.0
