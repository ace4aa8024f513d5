"""All that CodeBLEU needs from a syntax tree, gathered in one walk."""

from dataclasses import dataclass, field

from tree_sitter import Node

from ingest.languages.base import Language

MAX_DEPTH = 300
"""Far beyond any sensible program, and well within Python's limit on recursion."""


class TooDeepError(Exception):
    pass


@dataclass
class Outline:
    shapes: list[int] = field(default_factory=list)
    """For each subtree, a hash of its nodes' kinds, in which names and values play no part."""
    operands: list[Node] = field(default_factory=list)
    """The names and literal values, in the order of the text."""
    assignments: list[tuple[Node, Node]] = field(default_factory=list)
    """Pairs of targets and their value."""
    loops: list[range] = field(default_factory=list)
    """The places in `operands` that each loop covers."""


def outline_of(code: str, language: Language) -> Outline:
    outline = Outline()
    shapes, operands = outline.shapes, outline.operands

    def visit(parent: Node, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise TooDeepError
        kind, first_operand = parent.type, len(operands)
        kinds = [parent.kind_id]
        for node in parent.named_children:
            if node.child_count:
                kinds.append(visit(node, depth + 1))
            elif not node.is_extra:
                kinds.append(node.kind_id)
                operands.append(node)
        if kind in language.strings:
            operands[first_operand:] = [parent]
        if kind in language.loops:
            outline.loops.append(range(first_operand, len(operands)))
        if kind in language.assignments:
            targets, value = map(parent.child_by_field_name, language.assignments[kind])
            if targets and value:
                outline.assignments.append((targets, value))
        shapes.append(hash(tuple(kinds)))  # Unlike that of text, it is the same in every process.
        return shapes[-1]

    visit(language.parse(code), 0)
    return outline
