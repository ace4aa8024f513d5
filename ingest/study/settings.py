"""The sections of study.toml, with each key's type and default. See docs/study-file.md."""

# ruff: noqa: RUF012 (pydantic copies a mutable default)

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ingest.languages.registry import LANGUAGES, language_named
from ingest.study.fields import (
    Count,
    Dollars,
    ExistingPath,
    Name,
    PromptText,
    Section,
    has_the_prompt,
)
from ingest.study.model_settings import Coder, Model
from ingest.study.suggestions import suggest
from ingest.study.text_files import read_prompt
from warehouse.errors import BadInputError


def _is_an_edge(value: object) -> object:
    if not isinstance(value, list) or len(value) != 2:
        raise BadInputError("this is not an edge.", 'write edges like [["t_word", "pass_rate"]].')
    return value


def _as_texts(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]


def _as_level(value: object) -> object:
    return str(value).lower() if isinstance(value, int) else value


def _language(spelling: str) -> str:
    if language := language_named(spelling):
        return language
    raise BadInputError(f"programs cannot be graded in {spelling!r}.", suggest(spelling, LANGUAGES))


LevelName = Annotated[Name, BeforeValidator(_as_level)]
Edge = Annotated[list[Name], BeforeValidator(_is_an_edge)]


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
        has_the_prompt(self.template_text)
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
