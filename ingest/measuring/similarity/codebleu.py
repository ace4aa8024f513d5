"""CodeBLEU (Ren et al. 2020): the mean of four matches between a candidate and a reference.

It departs from the `codebleu` package in these ways. The same pair always gets the same score, in
time linear in its size. Sharing no data flow scores 0 for that part, not 1. A part that the
reference does not have is left out of the mean. Equal programs score 1, however short.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ingest.languages.base import Language
from ingest.measuring.similarity.bags import Bag, bag_of, count_shared, ngrams_of
from ingest.measuring.similarity.dataflow import flows_of
from ingest.measuring.similarity.outline import outline_of

_KEYWORD_WEIGHT = 5
_CREDIT_FOR_NO_MATCH = 0.1  # Otherwise one length of n-gram without a match would erase the rest.


class Profile(NamedTuple):
    """What is compared of one program."""

    ngrams: list[Bag]
    keywords: Bag
    shapes: list[int]
    distinct_shapes: set[int]
    flows: Bag


class Parts(NamedTuple):
    ngrams: float
    weighted_ngrams: float
    syntax: float
    dataflow: float | None


def profile_of(code: str, language: Language) -> Profile:
    """Read a program. Raises TooDeepError if it is nested absurdly."""
    words = code.split()
    outline = outline_of(code, language)
    return Profile(
        ngrams_of(words),
        bag_of([word for word in words if word in language.keywords]),
        outline.shapes,
        set(outline.shapes),
        bag_of(flows_of(outline, language)),
    )


def codebleu(candidate: Profile, reference: Profile) -> float:
    parts = [part for part in parts_of(candidate, reference) if part is not None]
    return sum(parts) / len(parts)


def parts_of(candidate: Profile, reference: Profile) -> Parts:
    shared = count_shared(candidate.ngrams, reference.ngrams)
    offered = [len(bag) for bag in candidate.ngrams]
    wanted = [len(bag) for bag in reference.ngrams]
    brevity_penalty = math.exp(min(0, 1 - wanted[0] / max(offered[0], 1)))
    precision = brevity_penalty * _geometric_mean_share(shared, offered)

    shared[0] += (_KEYWORD_WEIGHT - 1) * len(candidate.keywords & reference.keywords)
    wanted[0] += (_KEYWORD_WEIGHT - 1) * len(reference.keywords)
    shapes, flows = reference.shapes, reference.flows
    return Parts(
        ngrams=precision,
        weighted_ngrams=_geometric_mean_share(shared, wanted),
        syntax=sum(map(candidate.distinct_shapes.__contains__, shapes)) / len(shapes),
        dataflow=len(candidate.flows & flows) / len(flows) if flows else None,
    )


def _geometric_mean_share(shared: Sequence[int], totals: Sequence[int]) -> float:
    if not shared[0]:
        return 0.0
    pairs = zip(shared, totals, strict=True)
    shares = [(count or _CREDIT_FOR_NO_MATCH) / total for count, total in pairs if total]
    return math.pow(math.prod(shares), 1 / len(shares))
