"""Cutting code in a language with braces into its top-level pieces, each with its names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from ingest.languages.base import Braces, Language

_WORD = re.compile(r"[\w$]+")
_STANDS_ALONE = re.compile(r"preproc_|.*_(?:definition|declaration|statement)$")
_EMPTY_BODY = re.compile(r"(?:\)|=>)\s*\{\s*(?:\.\.\.)?\s*\}\s*;?$")
_MOST_SCOPES = 200  # Absurd nesting would otherwise take quadratic memory.


class Piece(NamedTuple):
    text: str
    """With the comments above it."""
    code: str
    """Without any comments."""
    binds: frozenset[str]
    uses: frozenset[str]
    """The names that it needs from outside."""
    is_whole: bool
    """False if it was cut off, so that its braces do not close."""
    defines: frozenset[str]
    """What it binds, unless it only gives a name or an empty body."""
    nodes: tuple[Node, ...]


def pieces_of(code: str, language: Language) -> list[Piece]:
    return pieces_in(language.parse(code), code.encode(errors="replace"), language)


def pieces_in(parent: Node, source: bytes, language: Language) -> list[Piece]:
    """Cut up a file, or the inside of a block."""
    braces = language.braces
    assert braces is not None
    nodes = parent.children[1:-1] if parent.type in braces.scopes else parent.children
    return [_piece(group, whole, source, braces) for group, whole in _groups(nodes)]


def joined(pieces: Sequence[Piece]) -> str:
    """Put a blank line around each piece of several lines."""
    texts = [piece.text for piece in pieces]
    gaps = ["\n\n" if "\n" in this + that else "\n" for this, that in pairwise(texts)]
    return "".join(text + gap for text, gap in zip(texts, [*gaps, "\n"], strict=False))


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all below it, in the order of the text."""
    unvisited = [node]
    while unvisited:
        yield (node := unvisited.pop())
        unvisited += reversed(node.children)


def _groups(nodes: list[Node]) -> list[tuple[list[Node], bool]]:
    """Go by the braces, since the parser scatters the parts of what it cannot read."""
    groups: list[tuple[list[Node], bool]] = []
    pending: list[Node] = []
    depth = 0
    for outer in nodes:
        for node in outer.children if outer.is_error else [outer]:
            if groups and not pending and _trails(node, groups[-1][0][-1]):
                groups[-1][0].append(node)
                continue
            pending.append(node)
            kinds = [each.type for each in walk(node) if not each.is_missing]
            depth += kinds.count("{") + kinds.count("${") - kinds.count("}")
            ends = not outer.is_error or node.type in ("}", ";") or _STANDS_ALONE.match(node.type)
            if depth <= 0 and ends and node.type != "comment":
                groups.append((pending, depth == 0))
                pending, depth = [], 0
    return groups + [(pending, False)] * any(node.type != "comment" for node in pending)


def _trails(node: Node, previous: Node) -> bool:
    is_beside = node.start_point.row == previous.end_point.row and previous.end_point.column > 0
    return node.type == ";" or (node.type == "comment" and is_beside)


def _piece(nodes: list[Node], is_whole: bool, source: bytes, braces: Braces) -> Piece:
    start, end = nodes[0].start_byte, nodes[-1].end_byte
    kept, position = [], start
    for comment in (each for node in nodes for each in walk(node) if each.type == "comment"):
        kept.append(source[position : comment.start_byte])
        position = comment.end_byte
    code = b"".join([*kept, source[position:end]]).decode(errors="replace").strip()
    binds, uses = _names(nodes, braces)
    is_defined = is_whole and not braces.only_a_name.search(code) and not _EMPTY_BODY.search(code)
    text = source[start:end].decode(errors="replace").rstrip()
    return Piece(
        text, code, binds, uses, is_whole, binds if is_defined else frozenset(), tuple(nodes)
    )


def _names(nodes: list[Node], braces: Braces) -> tuple[frozenset[str], frozenset[str]]:
    """Return the names that these nodes declare for others, and those that they leave open."""
    declared: defaultdict[str, set[int | None]] = defaultdict(set)
    mentioned: list[tuple[str, tuple[int, ...]]] = []
    # A node comes with its place in its parent, the scopes around it, and its function.
    unvisited: list[tuple[Node, tuple[str, str | None], tuple[int, ...], Node | None]]
    unvisited = [(node, ("", None), (), None) for node in nodes]
    while unvisited:
        node, place, scopes, function = unvisited.pop()
        if node.type in braces.references and not node.child_count:
            for name in _WORD.findall((node.text or b"").decode(errors="replace")):
                if place in braces.bindings:
                    declared[name].add(scopes[-1] if scopes else None)
                else:
                    mentioned.append((name, scopes))
        function = node if node.type in braces.functions else function
        if node.type in braces.parameters:
            scopes = (*scopes, (function or node).id)
        elif node.type in braces.scopes:
            scopes = (*scopes, *([function.id] if function else []), node.id)
        for index, child in enumerate(node.children if len(scopes) < _MOST_SCOPES else ()):
            place = (node.type, node.field_name_for_child(index))
            unvisited.append((child, place, scopes, function))
    binds = frozenset(name for name, where in declared.items() if None in where)
    uses = {name for name, scopes in mentioned if declared[name].isdisjoint(scopes)}
    return binds, frozenset(uses - binds)
