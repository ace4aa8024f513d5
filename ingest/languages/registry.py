"""The languages that can be measured."""

from ingest.languages.python import PYTHON

LANGUAGES = {"python": PYTHON}
