"""Chat messages as plain text."""

import json
from contextlib import suppress
from typing import Any, TypeGuard


def text_of(content: Any) -> str:
    """Return a message's text, without any reasoning, image or tool blocks."""
    if not isinstance(content, list):
        return "" if content is None else str(content)
    return "\n".join(
        block if isinstance(block, str) else str(block.get("text", ""))
        for block in content
        if isinstance(block, str) or (isinstance(block, dict) and block.get("type") == "text")
    )


def is_chat(value: object) -> TypeGuard[list[dict[str, Any]]]:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(each, dict) and "role" in each for each in value)
    )


def joined(messages: list[dict[str, Any]]) -> str:
    """Return a chat as one prompt, so that the wording of its system message is measured too."""
    return "\n\n".join(filter(None, (text_of(message.get("content")) for message in messages)))


def unpacked(prompt: str) -> str:
    """Return a prompt's text, where a tool keeps a chat as JSON inside a string."""
    with suppress(ValueError, RecursionError):
        if is_chat(messages := json.loads(prompt)):
            return joined(messages)
    return prompt
