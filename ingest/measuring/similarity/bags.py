"""Multisets kept as sets, so that counting what two programs share is one fast intersection."""

from collections import Counter
from collections.abc import Hashable, Sequence

Bag = set[Hashable]


def bag_of(items: Sequence[Hashable]) -> Bag:
    """An item's repeats are told apart by their number."""
    bag = set(items)
    if len(bag) < len(items):
        counts = Counter(items).items()
        bag.update([(item, n) for item, count in counts if count > 1 for n in range(1, count)])
    return bag


def ngrams_of(tokens: Sequence[str]) -> list[Bag]:
    """Return the runs of one, two, three and four tokens."""
    shifted = [tokens[start:] for start in range(4)]
    longer = [bag_of(list(zip(*shifted[:length], strict=False))) for length in (2, 3, 4)]
    return [bag_of(tokens), *longer]


def count_shared(these: Sequence[Bag], those: Sequence[Bag]) -> list[int]:
    return [len(this & that) for this, that in zip(these, those, strict=True)]
