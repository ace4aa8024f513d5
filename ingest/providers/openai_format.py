"""The JSON of OpenAI's chat and completions endpoints, as real servers send it."""

import re
from typing import Any
from urllib.parse import urlsplit

from ingest.providers.base import (
    PromptTooLongError,
    RejectedError,
    Reply,
    Request,
    TransientError,
)
from ingest.study.model_settings import OPENAI_URL, Model
from warehouse.errors import StoppedError, UserError

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|maximum model length|prompt is too long|too many tokens"
    r"|input token count|request too large",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
# Other servers' words for the three endings that we must recognise.
_FINISH_REASONS = {
    **dict.fromkeys(("model_length", "max_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "refusal"), "content_filter"),
    **dict.fromkeys(("error", "abort", "insufficient_system_resource"), "error"),
}
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance")


def endpoint_of(model: Model) -> str:
    return "/completions" if model.prompt_format else "/chat/completions"


def body_of(request: Request) -> dict[str, Any]:
    model = request.model
    text = request.plain_prompt
    # OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else.
    host = urlsplit(model.base_url or OPENAI_URL).hostname or ""
    is_openai = model.provider == "azure" or host.endswith(".openai.com")
    return {
        "model": model.model,
        **({"prompt": text} if text else {"messages": request.messages}),
        "max_completion_tokens" if is_openai and not text else "max_tokens": model.max_tokens,
        **model.params,
        "seed": request.seed,
    }


def reply_of(body: dict[str, Any], payload: Any) -> Reply:
    """Read a successful response. One that holds no answer is the provider's fault."""
    try:
        choice = payload["choices"][0]
        message = choice.get("message") or {}
        text = choice["text"] if "prompt" in body else message.get("content")
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text if part.get("type") == "text")
        text = _storable(text) or _storable(message.get("refusal")) or _storable(text)
        usage = payload.get("usage") or {}
        read, written, total = (_count(usage, kind) for kind in ("prompt", "completion", "total"))
        given = _storable(choice.get("finish_reason"))
    except (LookupError, TypeError, AttributeError):
        is_billed = isinstance(payload, dict) and "usage" in payload
        raise TransientError("the response holds no completion", may_be_billed=is_billed) from None
    finish_reason = _FINISH_REASONS.get((given or "").lower().partition(":")[0], given)
    if finish_reason == "error":
        raise TransientError(f"the server broke off its reply ({given})", may_be_billed=True)
    if read is not None and total is not None:  # Some leave reasoning out of completion_tokens.
        written = max(written or 0, total - read)
    if not read or (text and not written):  # Zeros stand for figures that the server lacks.
        read = written = None
    return Reply(body, text, finish_reason, _storable(payload.get("model")), read, written)


def reply_to_failure(
    model: Model, body: dict[str, Any], status: int, error: str, wait: float = 0.0
) -> Reply:
    """Raise what a failed response means. Only a filtered prompt counts as answered."""
    message = f"HTTP {status}: {error[:400]}"
    where = f"the model {model.model!r} at {model.base_url or OPENAI_URL}"
    if status == 402 or _OUT_OF_CREDIT.search(error):
        raise StoppedError(
            f"the account is out of credit ({message}).",
            where=where,
            fix="add credit and run again; every reply so far is kept.",
        )
    if status == 429 and "request too large" not in error.lower():
        raise TransientError(message, rate_limit_wait=wait)
    if status in (408, 409) or (status >= 500 and not _TOO_LONG.search(error)):
        raise TransientError(
            message, may_be_billed=status in (408, 504), rate_limit_wait=wait or None
        )
    if _FILTERED.search(error):
        return Reply(body, None, "content_filter", output_tokens=0, input_tokens=0)
    if status in (401, 403, 404):
        keys = "`base_url` and `model`" if status == 404 else "the key that `api_key_env` names"
        raise UserError(f"the server refused ({message}).", where=where, fix=f"check {keys}.")
    if status == 413 or _TOO_LONG.search(error):
        raise PromptTooLongError(message)
    raise RejectedError(message)


def _storable(text: object) -> str | None:
    return text.encode(errors="replace").decode() if isinstance(text, str) else None


def _count(usage: dict[str, Any], kind: str) -> int | None:
    count = usage.get(f"{kind}_tokens")
    return int(count) if isinstance(count, int | float) and 0 <= count < 1e12 else None
