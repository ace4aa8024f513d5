"""Splitting a file of asserts into tests, in a language with braces."""

import re

from tree_sitter import Node

from ingest.languages.base import Braces, Language
from ingest.languages.names import followed
from ingest.languages.pieces import Piece, joined, pieces_in, pieces_of, walk
from ingest.problems.problem import AssertTest, Problem
from ingest.problems.sources import check_braces
from warehouse.errors import BadInputError

_ALWAYS_TRUE = re.compile(r"[\w.]*assert\s*\(\s*true\s*(?:,[^()]*)?\)\s*;?")
_ASSERT_MODULE = re.compile(r"""require\(\s*['"](?:node:)?assert(?:/strict)?['"]""")
_CANNOT_RUN = re.compile(r"""^import\b(?!\s*\()|require\(\s*['"]node:test['"]""")


def split_tests(source: str, problem: Problem, language: Language) -> tuple[AssertTest, ...]:
    """Return one test for each statement that asserts, at the top level or in a test function.

    The first test's set-up begins with the code that stands outside that function.
    """
    braces = language.braces
    assert braces is not None
    check_braces(source, "the field `test`", language)
    outside: list[Piece] = []
    statements = pieces_of(source, language)
    if not all(piece.is_whole for piece in statements):
        raise BadInputError(
            f"the field `test` is not valid {language.title}: its braces do not match.",
            "correct the test's source.",
        )
    # A prototype or an import of the function would hide the program's.
    statements = [piece for piece in statements if problem.entry_point not in piece.binds]
    for piece in (each for each in statements if _CANNOT_RUN.search(each.code)):
        raise BadInputError(
            f"the field `test` has `{piece.code[:60]}`, with which no program could pass.",
            "write plain asserts, and load modules as in `const assert = require('node:assert')`.",
        )
    imported = {n for piece in statements if _ASSERT_MODULE.search(piece.code) for n in piece.binds}
    asserting = _names_that_assert(statements, imported)
    if holder := _test_function(statements, asserting, braces):
        function, body = holder
        outside = [piece for piece in statements if not function.binds & (piece.uses | piece.binds)]
        statements = pieces_in(body, source.encode(), language)
        asserting = _names_that_assert(statements, asserting)
    if statements and statements[-1].code.startswith("return"):
        statements.pop()

    tests: list[AssertTest] = []
    setup = [joined(outside)]
    for piece in statements:
        if any(_returns(node, braces) for node in piece.nodes):
            raise BadInputError(
                f"the field `test` returns early, in `{piece.code[:60]}`.",
                "let each test fail by an assert.",
            )
        if _ALWAYS_TRUE.fullmatch(piece.code):
            continue  # It says nothing of the program, and would be a free pass.
        # A last call can still crash. Alone, it would pass any program that does not.
        calls_it = tests and problem.entry_point in piece.uses and piece is statements[-1]
        if not piece.binds and (calls_it or _can_fail(piece, asserting)):
            tests.append(AssertTest(tuple(setup), piece.text))
            setup = []
        else:
            setup.append(piece.text)
    return tuple(tests)


def _test_function(
    pieces: list[Piece], asserting: set[str], braces: Braces
) -> tuple[Piece, Node] | None:
    """Find the function that holds all the tests, such as `main`, and its body."""
    calls = [piece for piece in pieces if not piece.binds and _can_fail(piece, asserting)]
    functions = [each for each in pieces if each.defines & asserting]
    used = {name for each in functions for name in each.uses}
    outermost = [each for each in functions if not each.binds & used]
    outermost = [each for each in outermost if "main" in each.binds] or outermost
    if not calls and len(outermost) > 1:
        listing = " and ".join(f"`{min(each.binds)}`" for each in outermost[:2])
        raise BadInputError(
            f"the field `test` defines {listing}, but calls neither.",
            "call each test function at the top level, or from `main`.",
        )
    for piece in functions if calls else outermost:
        is_only_call = len(calls) == 1 and calls[0].code.rstrip(";") == f"{min(piece.binds)}()"
        if is_only_call or not calls:
            nodes = (each for node in piece.nodes for each in walk(node))
            body = next((node for node in nodes if node.type in braces.scopes), None)
            return (piece, body) if body else None
    return None


def _names_that_assert(pieces: list[Piece], known: set[str]) -> set[str]:
    names = known.union(*(piece.defines for piece in pieces if _can_fail(piece, known)))
    return followed(names, ((piece.uses, piece.defines) for piece in pieces))


def _can_fail(piece: Piece, asserting: set[str]) -> bool:
    words = (each for node in piece.nodes for each in walk(node) if not each.child_count)
    return bool(piece.uses & asserting or _ASSERT_MODULE.search(piece.code)) or any(
        word.type == "throw"
        or (word.type.endswith("identifier") and word.text in (b"assert", b"exit", b"abort"))
        for word in words
    )


def _returns(node: Node, braces: Braces) -> bool:
    """Say whether it can leave the function that it stands in."""
    if node.type in braces.functions:
        return False
    return node.type == "return" or any(_returns(child, braces) for child in node.children)
