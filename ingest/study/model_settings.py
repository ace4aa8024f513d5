"""The keys of `[rephraser]` and `[[models]]` in study.toml."""

# ruff: noqa: RUF012 (pydantic copies a mutable default)

import ipaddress
import json
import os
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from ingest.study.fields import (
    Count,
    Dollars,
    ExistingPath,
    Name,
    PromptText,
    Section,
    has_the_prompt,
)
from warehouse.errors import BadInputError

OPENAI_URL = "https://api.openai.com/v1"

_REMOTE, _LOCAL = ("openai", "azure"), ("vllm", "huggingface")
_PROVIDERS_OF_KEY = {
    "base_url": _REMOTE,
    "api_key_env": _REMOTE,
    "batch": _REMOTE,
    "api_version": ("azure",),
    "executable": ("vllm",),
    "server_args": ("vllm",),
    "context_tokens": _LOCAL,
}


def _simplest(digits: str) -> float:
    number = float(digits)
    return int(number) if number.is_integer() else number


class Prices(Section):
    input: Dollars
    output: Dollars


class Model(Section):
    provider: Literal["openai", "azure", "vllm", "huggingface"]
    model: Name
    revision: Name | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    api_version: Name | None = None
    batch: bool = False
    executable: ExistingPath | None = None
    server_args: list[str] = []
    prompt_format: Annotated[PromptText, AfterValidator(has_the_prompt)] | None = None
    context_tokens: Count | None = None
    max_tokens: Count = 2000
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 16
    request_timeout: Annotated[float, Field(gt=0)] = 600
    params: dict[str, JsonValue] = {}
    usd_per_million: Prices | None = None

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise BadInputError(
                "this is not an address.", "write it like http://127.0.0.1:8000/v1."
            )
        if parts.username or parts.password or parts.query:
            raise BadInputError(
                "the address holds a password or a query, and the study file is stored.",
                "put the key in an environment variable, and name it in `api_key_env`.",
            )
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if name not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise BadInputError(
                "this is not the name of an environment variable.",
                "give a name such as OPENAI_API_KEY, never the key itself.",
            )
        return name

    @field_validator("params")
    @classmethod
    def _leaves_our_fields_alone(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        ours = ("model", "messages", "prompt", "n", "stream", "max_tokens", "max_completion_tokens")
        for key in params.keys() & {*ours, "max_new_tokens", "num_return_sequences", "api_key"}:
            raise BadInputError(
                f"`{key}` is set by promptcause.",
                "take it out of `params`; use `max_tokens` and `samples` for length and number.",
            )
        if type(params.get("seed", 0)) is not int:
            raise BadInputError("the seed is not a whole number.", "correct it, or take it out.")
        try:  # 1 and 1.0 ask for the same, and so must give a reply the same key.
            return dict(json.loads(json.dumps(params, allow_nan=False), parse_float=_simplest))
        except ValueError:
            raise BadInputError("a number here is not finite.", "correct it.") from None

    @model_validator(mode="after")
    def _keys_suit_the_provider(self) -> "Model":
        for key, providers in _PROVIDERS_OF_KEY.items():
            if key in self.model_fields_set and self.provider not in providers:
                raise BadInputError(
                    f"`{key}` means nothing to the provider {self.provider}.",
                    f"take it out, or use the provider {' or '.join(providers)}.",
                )
        if self.provider == "azure" and self.base_url is None:
            raise BadInputError("`base_url` is missing.", "give the Azure resource's endpoint.")
        return self

    @property
    def is_local(self) -> bool:
        """Whether promptcause loads the model itself."""
        return self.provider in _LOCAL

    @property
    def is_hosted(self) -> bool:
        """Whether requests leave this machine, and so may cost money."""
        if self.is_local:
            return False
        host = urlsplit(self.base_url or OPENAI_URL).hostname or ""
        try:
            return not ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host != "localhost"

    @property
    def identity(self) -> list[JsonValue]:
        """All that decides a reply, apart from the messages. No address, price or name is in it."""
        return [self.model, self.revision, self.prompt_format, self.max_tokens, self.params]


class Coder(Model):
    name: Name
