"""What the syntax tree says of a program's errors and comments."""

from ingest.languages.base import Language
from ingest.limits import PROGRAM


def count_syntax_errors(code: str, language: Language) -> int | None:
    """Count the places where the parser skipped text or made up a token.

    Where the language has its own parser, that decides whether there is an error at all.
    """
    if len(code) > PROGRAM.most:
        return None
    count = 0
    faulty = [language.parse(code)]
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
    unvisited = [language.parse(code)]
    while unvisited:
        node = unvisited.pop()
        if language.is_comment(node):
            kept.append(source[position : node.start_byte])
            position = node.end_byte
        else:
            unvisited += reversed(node.named_children)
    return b"".join([*kept, source[position:]]).decode()
