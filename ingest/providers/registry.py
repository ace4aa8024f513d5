"""The providers by name. Each is imported only when a request is about to go to it."""

import importlib
from contextlib import AbstractAsyncContextManager

from ingest.providers.base import Provider
from ingest.study.model_settings import Model

_MODULES = {
    "openai": "ingest.providers.openai_api",
    "azure": "ingest.providers.openai_api",
    "vllm": "ingest.providers.vllm",
    "huggingface": "ingest.providers.huggingface",
}


def check_provider(model: Model) -> None:
    """Raise a UserError if the model lacks its key or its software. This costs nothing."""
    importlib.import_module(_MODULES[model.provider]).check(model)


def open_provider(model: Model) -> AbstractAsyncContextManager[Provider]:
    module = importlib.import_module(_MODULES[model.provider])
    provider: AbstractAsyncContextManager[Provider] = module.connect(model)
    return provider
