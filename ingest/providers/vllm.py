"""vLLM: start its server on loopback, use it as any compatible server, and stop it.

vLLM's pins fight most others, so it lives in an environment of its own, named by `executable`.
"""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import openai

from ingest.providers import openai_api
from ingest.providers.base import Provider, SetupError
from ingest.study.model_settings import Model

# The shell ends its process group, with vLLM's workers, once our pipe closes or vLLM ends.
# So a killed run leaves no server holding the GPU.
_WITH_WATCHDOG = """
trap : TERM
exec 3<&0
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 10; kill -KILL 0) &
"$@" </dev/null
kill -KILL 0
"""


def check(model: Model) -> None:
    if shutil.which(model.executable or "vllm") is None:
        raise SetupError(
            model,
            "the program `vllm` was not found.",
            fix='install vLLM in an environment of its own, and set executable = "/its/bin/vllm".',
            key="executable",
        )


@asynccontextmanager
async def connect(model: Model) -> AsyncIterator[Provider]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["serve", model.model, *model.server_args]
    arguments += ["--host", "127.0.0.1", "--port", str(port)]
    arguments += ["--revision", model.revision] if model.revision else []
    arguments += ["--max-model-len", str(model.context_tokens)] if model.context_tokens else []
    key = secrets.token_hex()  # Keeps out the machine's other users.
    served = model.model_copy(update={"base_url": f"http://127.0.0.1:{port}/v1"})
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            ["/bin/sh", "-c", _WITH_WATCHDOG, "sh", model.executable or "vllm", *arguments],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env={**os.environ, "VLLM_API_KEY": key, "VLLM_NO_USAGE_STATS": "1"},
            start_new_session=True,
        )
        try:
            async with openai_api.connect(served, key) as provider:
                if not await _comes_up(server, provider.client):
                    log.seek(max(0, log.seek(0, os.SEEK_END) - 1500))
                    raise SetupError(
                        model,
                        f"vLLM ended before it was ready:\n{log.read().decode(errors='replace')}",
                        fix="correct `model`, `context_tokens` or `server_args` as it says.",
                    )
                yield provider
        finally:
            server.communicate()


async def _comes_up(server: subprocess.Popen[bytes], client: openai.AsyncOpenAI) -> bool:
    """Wait for as long as it lives: the first start includes the model's download."""
    while server.poll() is None:
        with suppress(openai.APIConnectionError, openai.InternalServerError):
            with suppress(openai.AuthenticationError):  # It is up, and the first request explains.
                await client.get("/models", cast_to=object, options={"timeout": 5})
            return True
        await asyncio.sleep(0.5)
    return False
