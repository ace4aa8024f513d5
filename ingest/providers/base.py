"""What every provider takes, returns and raises."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ingest.study.model_settings import Model
from warehouse.errors import UserError
from warehouse.keys import numbered_keys

Messages = list[dict[str, str]]

_TOKENS_AROUND_A_MESSAGE = 50


@dataclass(frozen=True)
class Request:
    model: Model
    messages: Messages
    sample: int

    @cached_property
    def reply_id(self) -> str:
        return reply_ids(self.model, self.messages, [self.sample])[0]

    @property
    def seed(self) -> int:
        """Each sample has its own, or a server that honours seeds would repeat itself."""
        given = self.model.params.get("seed")
        return given + self.sample if isinstance(given, int) else int(self.reply_id[:7], 16)

    @property
    def plain_prompt(self) -> str | None:
        """The text that a base model continues, or None for a chat model."""
        text = "\n\n".join(message["content"] for message in self.messages)
        return self.model.prompt_format and self.model.prompt_format.replace("{prompt}", text)

    @property
    def most_usd(self) -> float:
        """A price that the reply cannot pass, since no token is shorter than a byte."""
        texts = [self.model.prompt_format or "", *(each["content"] for each in self.messages)]
        tokens = sum(len(text.encode()) + _TOKENS_AROUND_A_MESSAGE for text in texts)
        return price_of(self.model, tokens, self.model.max_tokens) or 0.0


def reply_ids(model: Model, messages: Messages, samples: Iterable[int]) -> list[str]:
    return numbered_keys(model.identity, messages, numbers=samples)


class Reply(NamedTuple):
    request: dict[str, Any]
    """The request as it was sent."""
    response: str | None
    finish_reason: str | None
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class Provider(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Try once. Raise one of the errors below, or an ExplainedError to stop the run."""


class TransientError(Exception):
    """Another attempt may succeed."""

    def __init__(
        self, message: str, *, may_be_billed: bool = False, rate_limit_wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.may_be_billed = may_be_billed
        self.rate_limit_wait = rate_limit_wait
        """Set for a rate limit: the seconds that the server asked for, or 0."""


class RejectedError(Exception):
    """The server will not take this request as it is."""


class PromptTooLongError(Exception):
    pass


class SetupError(UserError):
    """A model cannot be used as the study file, or this machine, has it set up."""

    def __init__(self, model: Model, what: str, fix: str, key: str = "") -> None:
        part = f"`{key}` of " if key else ""
        super().__init__(what, where=f"study.toml, {part}the model {model.model!r}", fix=fix)


def price_of(model: Model, input_tokens: float | None, output_tokens: float | None) -> float | None:
    prices = model.usd_per_million
    if prices is None or input_tokens is None or output_tokens is None:
        return None
    return (input_tokens * prices.input + output_tokens * prices.output) / 1e6
