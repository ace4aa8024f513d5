"""A model run in this process by transformers, on a GPU if there is one."""

import asyncio
import importlib.util
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from ingest.providers.base import PromptTooLongError, Provider, Reply, Request, SetupError
from ingest.study.model_settings import Model


def check(model: Model) -> None:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise SetupError(
            model,
            "the huggingface provider needs torch and transformers.",
            fix="install the `huggingface` extra: `make install-huggingface` in a checkout.",
        )


@asynccontextmanager
async def connect(model: Model) -> AsyncIterator[Provider]:
    provider = _Batcher(model)
    worker = asyncio.create_task(provider.work())
    try:
        yield provider
    finally:
        provider.stopping.set()
        worker.cancel()


class _Batcher:
    """Gathers the requests that wait at the same time, and generates their replies together."""

    def __init__(self, model: Model) -> None:
        from ingest.providers.local_model import LocalModel

        self.stopping = threading.Event()
        self._model = LocalModel(model, self.stopping)
        self._waiting: asyncio.Queue[tuple[Request, list[int], asyncio.Future[Reply]]]
        self._waiting = asyncio.Queue()

    async def complete(self, request: Request) -> Reply:
        tokens = self._model.tokens_of(request)
        if len(tokens) >= self._model.context_tokens:
            raise PromptTooLongError(f"the prompt has {len(tokens)} tokens")
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((request, tokens, reply))
        return await reply

    async def work(self) -> None:
        while True:
            batch = [await self._waiting.get()]
            await asyncio.sleep(0.2)  # Lets the rest of a batch arrive.
            batch += [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            await self._answer(batch)

    async def _answer(self, batch: list[Any]) -> None:
        loop = asyncio.get_running_loop()

        def deliver(place: int, reply: Reply) -> None:
            future = batch[place][2]
            loop.call_soon_threadsafe(lambda: future.done() or future.set_result(reply))

        try:
            await asyncio.to_thread(self._model.generate, [each[:2] for each in batch], deliver)
        except Exception as error:  # Whoever waits for a reply raises it.
            for _, _, future in batch:
                if not future.done():
                    future.set_exception(error)
