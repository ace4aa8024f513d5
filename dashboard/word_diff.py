"""Two texts with the words that differ marked."""

import difflib
import re
from collections.abc import Sequence
from itertools import takewhile

from markupsafe import Markup, escape

_EXACT_UP_TO_WORDS = 1500  # Beyond that, matching on the commonest words too would take seconds.
_MATCHED_UP_TO_WORDS = 10_000  # Beyond that, all from the first difference to the last is marked.


def word_diff(before: str, after: str) -> tuple[Markup, Markup]:
    """Return each text whole, the first with its `<del>` and the second with its `<ins>`."""
    old, new = (re.findall(r"(?:\w+|[^\w\s])\s*|\s+", text) for text in (before, after))
    changes = _changes([word.strip() for word in old], [word.strip() for word in new])
    left, right = [], []
    for change, old_start, old_end, new_start, new_end in changes:
        left.append(_marked("del", "".join(old[old_start:old_end]), change != "equal"))
        right.append(_marked("ins", "".join(new[new_start:new_end]), change != "equal"))
    return Markup().join(left), Markup().join(right)


def _changes(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    longest = max(len(old), len(new))
    if longest <= _MATCHED_UP_TO_WORDS:
        return difflib.SequenceMatcher(None, old, new, longest > _EXACT_UP_TO_WORDS).get_opcodes()
    start = _shared_opening(old, new)
    tail = _shared_opening(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    return [
        ("equal", 0, start, 0, start),
        ("replace", start, old_end, start, new_end),
        ("equal", old_end, len(old), new_end, len(new)),
    ]


def _shared_opening(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _marked(tag: str, text: str, is_changed: bool) -> str:
    if not is_changed:
        return text
    # Line by line, so that indentation and blank lines are not coloured.
    return Markup(re.sub(r"\S(?:[^\n]*\S)?", rf"<{tag}>\g<0></{tag}>", str(escape(text))))
