"""Two texts with the words that differ marked."""

import difflib
import re

from markupsafe import Markup, escape

_EXACT_UP_TO_WORDS = 1500  # Beyond that, matching on the commonest words too would take seconds.


def word_diff(before: str, after: str) -> tuple[Markup, Markup]:
    """Return each text whole, the first with its `<del>` and the second with its `<ins>`."""
    old, new = (re.findall(r"(?:\w+|[^\w\s])\s*|\s+", text) for text in (before, after))
    matcher = difflib.SequenceMatcher(
        a=[word.strip() for word in old],
        b=[word.strip() for word in new],
        autojunk=len(new) > _EXACT_UP_TO_WORDS,
    )
    left, right = [], []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        left.append(_marked("del", "".join(old[old_start:old_end]), change != "equal"))
        right.append(_marked("ins", "".join(new[new_start:new_end]), change != "equal"))
    return Markup().join(left), Markup().join(right)


def _marked(tag: str, text: str, is_changed: bool) -> str:
    if not is_changed:
        return text
    # Line by line, so that indentation and blank lines are not coloured.
    return Markup(re.sub(r"\S(?:[^\n]*\S)?", rf"<{tag}>\g<0></{tag}>", str(escape(text))))
