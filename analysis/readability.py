"""Telling features that a reader would care about from grammatical small change."""

import re

from analysis.study import Measure

# Matched against labels, so that a new feature needs no entry here.
_SMALL_CHANGE = re.compile(
    r"\b(determiner|article|preposition|adposition|particle|conjunction|auxiliar(y|ie)|pronoun"
    r"|interjection|punctuation|whitespace|space|function word|stop word)s?\b",
    re.IGNORECASE,
)


def is_incidental(feature: Measure) -> bool:
    """Say whether the feature counts only words or marks that carry no part of a task."""
    return bool(_SMALL_CHANGE.search(feature.label))
