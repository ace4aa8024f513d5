"""Every key of study.toml, with its type and default. docs/study-file.md explains them."""

import ipaddress
import json
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ingest.languages.registry import LANGUAGES, language_named
from ingest.limits import PROMPT
from ingest.study.suggestions import suggest
from ingest.study.text_files import read_prompt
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


def _existing(path: Path, info: ValidationInfo) -> Path:
    # Not resolved: a virtual environment's python is a link, and means something else if followed.
    found: Path = (info.context or {}).get("folder", Path.cwd()) / os.path.expanduser(path)  # noqa: PTH111
    if not os.path.exists(found):  # noqa: PTH110 (Path.exists raises if a name is too long)
        raise BadInputError(
            f"{found} does not exist.", "give a path that is absolute or relative to this file."
        )
    return found


def _has_the_prompt(template: str) -> str:
    if "{prompt}" not in template:
        raise BadInputError(
            "there is no {prompt} in it, so the model would never see the task.",
            "write {prompt} where the task belongs.",
        )
    return template


def _fits_a_prompt(text: str) -> str:
    PROMPT.check(len(text), "this text")
    return text


def _is_an_edge(value: object) -> object:
    if not isinstance(value, list) or len(value) != 2:
        raise BadInputError("this is not an edge.", 'write edges like [["t_word", "pass_rate"]].')
    return value


def _simplest(digits: str) -> float:
    number = float(digits)
    return int(number) if number.is_integer() else number


def _as_texts(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def _as_level(value: object) -> object:
    return str(value).lower() if isinstance(value, int) else value


ExistingPath = Annotated[Path, Field(strict=False), AfterValidator(_existing)]
Name = Annotated[str, Field(min_length=1)]
LevelName = Annotated[Name, BeforeValidator(_as_level)]
PromptText = Annotated[str, AfterValidator(_fits_a_prompt)]
Edge = Annotated[list[Name], BeforeValidator(_is_an_edge)]
Count = Annotated[int, Field(ge=1, lt=2**63)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


def _language(spelling: str) -> str:
    if language := language_named(spelling):
        return language
    raise BadInputError(f"programs cannot be graded in {spelling!r}.", suggest(spelling, LANGUAGES))


class ProblemSource(Section):
    source: ExistingPath
    where: dict[str, Annotated[list[str], BeforeValidator(_as_texts)]] = {}
    limit: Count | None = None
    language: Annotated[str, AfterValidator(_language)] = "python"


class Design(Section):
    prompts_per_problem: Annotated[int, Field(ge=1, le=1000)] = 12
    samples: Annotated[int, Field(ge=1, le=1000)] = 3
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    intentions: list[str] | None = None


class Level(Section):
    """A level of a user's factor. A bare string is a template, or an intention's wording."""

    wording: PromptText | None = None
    template: PromptText | None = None
    template_file: ExistingPath | None = None
    system: PromptText | None = None
    system_file: ExistingPath | None = None

    @model_validator(mode="after")
    def _one_source_each(self) -> "Level":
        for key in ("template", "system"):
            if getattr(self, key) is not None and getattr(self, f"{key}_file"):
                raise BadInputError(f"both `{key}` and `{key}_file` are set.", "keep one of them.")
        _has_the_prompt(self.template_text)
        return self

    @property
    def template_text(self) -> str:
        if self.template_file:
            return read_prompt(self.template_file)
        return "{prompt}" if self.template is None else self.template

    @property
    def system_text(self) -> str | None:
        return read_prompt(self.system_file) if self.system_file else self.system


class UserFactor(Section):
    kind: Literal["template", "intention"]
    reference: LevelName = "none"
    levels: Annotated[dict[str, Level], Field(min_length=1)]

    @field_validator("levels", mode="before")
    @classmethod
    def _expand_strings(cls, levels: Any, info: ValidationInfo) -> Any:
        if not isinstance(levels, dict):
            return levels
        key = "template" if info.data.get("kind") == "template" else "wording"
        return {
            name: {key: each} if isinstance(each, str) else each for name, each in levels.items()
        }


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
    prompt_format: Annotated[PromptText, AfterValidator(_has_the_prompt)] | None = None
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


class Budget(Section):
    max_usd: Dollars | None = None


class Grading(Section):
    timeout: Annotated[float, Field(gt=0, le=3600)] = 3.0
    memory_mb: Annotated[int, Field(ge=64, le=2**20)] = 1536
    python: ExistingPath | None = None
    preload: list[Name] = []
    sandbox: Literal["on", "off"] = "on"


class Cluster(Section):
    address: str
    cpus: Annotated[int, Field(ge=1, le=1000)] | None = None

    @field_validator("address")
    @classmethod
    def _is_a_host_and_port(cls, address: str) -> str:
        match = re.fullmatch(r"(?:[a-zA-Z0-9_.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", address)
        if not match or not 0 < int(match[1]) < 2**16:
            raise BadInputError(
                "this is not the host and port of a Ray cluster's head.",
                "write it like 10.0.0.5:6379, as `ray start --head` printed it, without ray://.",
            )
        return address


class Metrics(Section):
    semgrep_rules: list[ExistingPath] = []


class Analysis(Section):
    discovery: Literal["dibs", "search"] = "dibs"
    forbidden_edges: list[Edge] = []
    required_edges: list[Edge] = []


class Import(Section):
    path: ExistingPath
    model: Name | None = None
    levels: dict[str, LevelName] = {}
    columns: dict[str, str] = {}
    factors: dict[str, LevelName] = {}
    metrics: list[Name] = []
    lower_is_better: list[Name] = []
    features: list[Name] = []


class Settings(Section):
    problems: ProblemSource | None = None
    design: Design = Design()
    factors: dict[str, UserFactor] = {}
    rephraser: Model | None = None
    models: list[Coder] = []
    budget: Budget = Budget()
    grading: Grading = Grading()
    cluster: Cluster | None = None
    metrics: Metrics = Metrics()
    analysis: Analysis = Analysis()
    imports: list[Import] = []
