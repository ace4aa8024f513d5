"""The languages that problems can be solved in."""

from ingest.languages.cpp import CPP
from ingest.languages.javascript import JAVASCRIPT
from ingest.languages.python import PYTHON

LANGUAGES = {"python": PYTHON, "javascript": JAVASCRIPT, "cpp": CPP}


def language_named(spelling: str) -> str | None:
    """Return the key of the language that people call this, such as `cpp` for `C++`."""
    name = spelling.strip()
    return next((key for key, each in LANGUAGES.items() if each.spellings.fullmatch(name)), None)
