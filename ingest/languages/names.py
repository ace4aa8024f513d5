"""Following names from one piece of code to the next."""

from collections import defaultdict
from collections.abc import Iterable

Link = tuple[frozenset[str], frozenset[str]]


def followed(names: set[str], links: Iterable[Link]) -> set[str]:
    """Return the names and all that they lead to. Any name on a link's left leads to its right."""
    leads: defaultdict[str, list[set[str]]] = defaultdict(list)
    for left, right in links:
        unvisited = set(right)
        for name in left:
            leads[name].append(unvisited)
    found, pending = set(names), list(names)
    for name in pending:
        for unvisited in leads[name]:
            pending += unvisited - found
            found |= unvisited
            unvisited.clear()
    return found
