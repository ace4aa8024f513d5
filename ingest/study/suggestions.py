"""What to tell a user who gave a name that does not exist."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 30


def suggest(name: str, valid: Iterable[str]) -> str:
    names = list(valid)
    listing = ", ".join(names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
    by_lower_case = {each.lower(): each for each in names}
    if nearest := difflib.get_close_matches(name.lower(), by_lower_case, n=1):
        return f"did you mean `{by_lower_case[nearest[0]]}`? The choices are: {listing}."
    return f"use one of: {listing}."
