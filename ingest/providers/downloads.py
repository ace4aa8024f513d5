"""Knowing, without the network, whether using a model would download it."""

import importlib.util
from pathlib import Path

from ingest.study.model_settings import Model

_WEIGHTS = ("*.safetensors", "*.bin", "*.gguf")


def needs_download(model: Model) -> bool:
    if not model.is_local or Path(model.model).is_dir():
        return False
    if not importlib.util.find_spec("huggingface_hub"):  # vLLM has an environment of its own.
        return True
    import huggingface_hub

    try:
        config = huggingface_hub.try_to_load_from_cache(
            model.model, "config.json", revision=model.revision
        )
    except ValueError:  # No model has such a name, as loading it will say.
        return False
    return not (isinstance(config, str) and any(map(any, map(Path(config).parent.glob, _WEIGHTS))))
