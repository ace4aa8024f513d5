"""The languages that can be measured."""

from ingest.measuring.languages.python import PYTHON
from ingest.problems.problem import Problem

LANGUAGES = {"python": PYTHON}


def language_of(problem: Problem) -> str:
    """Return the name of the language of a problem's programs. Every layout holds Python."""
    return "python"
