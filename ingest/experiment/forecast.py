"""What the requests that a plan still lacks are likely to use of tokens, money and time."""

import statistics
from typing import NamedTuple

from ingest.experiment.plan import Plan
from ingest.providers.base import Messages, price_of
from ingest.study.model_settings import Coder, Model

# Guesses for a model that has not answered yet.
CHARACTERS_PER_TOKEN = 3.5
_TOKENS_IN_A_PROGRAM = 400
_TOKENS_PER_SECOND = 50
_LOCAL_TOKENS_PER_SECOND = 3  # For each request in a batch, on a CPU.
_BATCH_SECONDS = 24 * 3600


class Forecast(NamedTuple):
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    most_usd: float | None
    """If every reply ran to `max_tokens`."""
    seconds: float
    replies_seen: int
    """The stored replies that the figures rest on. With none, they are guesses."""


def forecast(plan: Plan, model: Model) -> Forecast:
    # Only lengths are kept: a large study's requests would not fit in memory together.
    missing: dict[str, int] = {}
    task_characters = 0
    for request in (request for key in plan.slots for request in plan.wanted(key, model)):
        if request.reply_id not in missing:
            missing[request.reply_id] = _length(request.messages)
            task_characters += _length(request.messages[-1:])
    seen = [
        (_length(messages), reply)
        for key in plan.slots
        for reply_id, messages in plan.answered(key, model)
        if (reply := plan.replies[reply_id]).input_tokens
    ]
    if seen:
        read = sum(reply.input_tokens or 0 for _, reply in seen)
        characters_per_token = sum(length for length, _ in seen) / read
        reply_tokens = statistics.fmean(reply.output_tokens or 0 for _, reply in seen)
    else:
        characters_per_token = CHARACTERS_PER_TOKEN
        guess: float = _TOKENS_IN_A_PROGRAM
        if missing and not isinstance(model, Coder):  # A rephrasing is as long as its task.
            guess = task_characters / len(missing) / CHARACTERS_PER_TOKEN
        reply_tokens = min(model.max_tokens, guess)
    speed = _LOCAL_TOKENS_PER_SECOND if model.is_local else _TOKENS_PER_SECOND
    times = [reply.seconds for _, reply in seen if reply.seconds] or [reply_tokens / speed]

    input_tokens = round(sum(missing.values()) / characters_per_token)
    output_tokens = round(len(missing) * reply_tokens)
    seconds = len(missing) * statistics.fmean(times) / model.concurrency
    return Forecast(
        len(missing),
        input_tokens,
        output_tokens,
        price_of(model, input_tokens, output_tokens),
        price_of(model, input_tokens, len(missing) * model.max_tokens),
        _BATCH_SECONDS if model.batch and missing else seconds,
        len(seen),
    )


def _length(messages: Messages) -> int:
    return sum(len(message["content"]) for message in messages)
