"""Where a program's values come from, with its names replaced by their order of appearance.

One pass over the text is enough: CodeBLEU compares the names that flow into each other, and never
which of a name's assignments reaches a use.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import count

from tree_sitter import Node

from ingest.languages.base import Language
from ingest.measuring.similarity.outline import Outline


def flows_of(outline: Outline, language: Language) -> list[Hashable]:
    """Return one flow for each operand that gives or receives a value.

    A target is `computed` from the operands of its value. A name that may have been met before is
    `reused`. Any other operand is an `origin`, and counts only if something comes from it.
    """
    texts = [node.text for node in outline.operands]
    is_name = [node.type in language.names for node in outline.operands]
    sources = {target: value for targets, value in _assignments(outline) for target in targets}
    in_a_value = set().union(*set(sources.values()))
    in_a_loop = set().union(*outline.loops)
    occurrences = Counter(texts)

    numbers: defaultdict[bytes | None, int] = defaultdict(count().__next__)
    hashed: dict[range, int] = {}  # Many targets can share one long value.
    met = set()
    flows: list[Hashable] = []
    for place, text in enumerate(texts):
        if place in sources:
            value = sources[place]
            if value not in hashed:
                hashed[value] = hash(tuple([numbers[texts[source]] for source in value]))
            flows.append(("computed", numbers[text], hashed[value]))
        elif is_name[place] and (text in met or place in in_a_loop):
            flows.append(("reused", numbers[text]))
        elif place in in_a_value or (is_name[place] and occurrences[text] > 1):
            flows.append(("origin", numbers[text]))
        met.add(text)
    return flows


def _assignments(outline: Outline) -> Iterator[tuple[range, range]]:
    """Yield the places of each assignment's targets and of its value among the operands."""
    starts = [node.start_byte for node in outline.operands]

    def places(node: Node) -> range:
        return range(bisect_left(starts, node.start_byte), bisect_left(starts, node.end_byte))

    for targets, value in outline.assignments:
        # In `a, b = b, a + b`, each target has a value of its own.
        is_parallel = 1 < targets.named_child_count == value.named_child_count and all(
            node.children[1].type == "," for node in (targets, value)
        )
        if is_parallel:
            for target, its_value in zip(targets.named_children, value.named_children, strict=True):
                yield places(target), places(its_value)
        else:
            yield places(targets), places(value)
