"""Parsing with tree-sitter, which gives a tree even for broken code."""

import functools

import tree_sitter

from ingest.languages.base import Language

MAX_CHARACTERS = 100_000
"""A longer program is a model repeating itself, and could take the tools minutes."""


def parse(code: str, language: Language) -> tree_sitter.Node:
    return _parser(language).parse(code.encode()).root_node


def count_syntax_errors(code: str, language: Language) -> int | None:
    """Count the places where the parser skipped text or made up a token.

    Where the language has its own parser, that decides whether there is an error at all.
    """
    if len(code) > MAX_CHARACTERS:
        return None
    count = 0
    faulty = [parse(code, language)]
    while faulty:
        node = faulty.pop()
        # An error's own children are only the pieces of what could not be read.
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        count += node.has_error and not inner
        faulty += inner
    if language.is_valid is None:
        return count
    try:
        return 0 if language.is_valid(code) else max(count, 1)
    except (RecursionError, MemoryError):
        return None


def without_comments(code: str, language: Language) -> str:
    # Walked here, since a tree-sitter query takes quadratic time on a long stretch of garbage.
    source, kept, position = code.encode(), [], 0
    unvisited = [parse(code, language)]
    while unvisited:
        node = unvisited.pop()
        if language.is_comment(node):
            kept.append(source[position : node.start_byte])
            position = node.end_byte
        else:
            unvisited += reversed(node.named_children)
    return b"".join([*kept, source[position:]]).decode()


@functools.cache
def _parser(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(language.grammar()))
