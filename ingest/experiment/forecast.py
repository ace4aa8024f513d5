"""What the requests that a plan still lacks are likely to use of tokens, money and time."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from ingest.experiment.coder_prompt import with_instruction
from ingest.experiment.plan import Plan
from ingest.providers.base import Request, price_of
from ingest.study.settings import Coder, Model

# Guesses for a model that has not answered yet.
_CHARACTERS_PER_TOKEN = 3.5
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
    requests = {request.reply_id: request for request in _requests_of(plan, model)}
    missing = [request for key, request in requests.items() if key not in plan.replies]
    seen = [
        (request, reply)
        for key, request in requests.items()
        if (reply := plan.replies.get(key)) and reply.input_tokens and reply.output_tokens
    ]
    if seen:
        read = sum(reply.input_tokens or 0 for _, reply in seen)
        characters_per_token = sum(_length(request) for request, _ in seen) / read
        reply_tokens = statistics.fmean(reply.output_tokens or 0 for _, reply in seen)
    else:
        characters_per_token = _CHARACTERS_PER_TOKEN
        reply_tokens = min(model.max_tokens, _guessed_reply_tokens(model, missing))
    speed = _LOCAL_TOKENS_PER_SECOND if model.is_local else _TOKENS_PER_SECOND
    times = [reply.seconds for _, reply in seen if reply.seconds] or [reply_tokens / speed]

    input_tokens = round(sum(map(_length, missing)) / characters_per_token)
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


def _requests_of(plan: Plan, model: Model) -> Iterator[Request]:
    for slot in plan.all_slots():
        prompt = plan.prompt_of(slot)
        if not isinstance(model, Coder):
            if slot.rephrasing and (slot.rephrasing.reply_id in plan.replies or not prompt.prompt):
                yield slot.rephrasing
        elif plan.missing_rephrasing(slot):
            # Not rephrased yet: the original stands in for its length, and the key for the rest.
            text = with_instruction(slot.problem, slot.problem.statement) + slot.wording_id[:8]
            yield from plan.generations(prompt._replace(prompt=text), model)
        else:
            yield from plan.generations(prompt, model)


def _guessed_reply_tokens(model: Model, requests: list[Request]) -> float:
    if isinstance(model, Coder) or not requests:
        return _TOKENS_IN_A_PROGRAM
    lengths = [len(request.messages[-1]["content"]) for request in requests]
    return statistics.fmean(lengths) / _CHARACTERS_PER_TOKEN


def _length(request: Request) -> int:
    return sum(len(message["content"]) for message in request.messages)
