"""Fitting a program together with the statement's own code, any of which it may have repeated."""

from ingest.languages.pieces import Piece, joined, pieces_of
from ingest.languages.registry import LANGUAGES
from ingest.languages.toolchain import Function
from ingest.problems.problem import AssertTest, Problem


def function_of(problem: Problem, code: str) -> Function:
    language = LANGUAGES[problem.language]
    assert language.braces is not None
    pieces, preamble = pieces_of(code, language), pieces_of(problem.preamble, language)
    defined = {name for piece in pieces for name in piece.defines}
    spelt = {_spelling(piece) for piece in pieces}
    # An operator or a method has no name of its own to go by.
    repeated = [
        p for p in preamble if p.binds & defined or ("{" in p.code and _spelling(p) in spelt)
    ]
    changed = [piece for piece in repeated if piece.defines and _spelling(piece) not in spelt]
    left = [piece for piece in preamble if piece not in repeated]
    late, needs = _dependants(left, {name for piece in repeated for name in piece.binds})
    types = [piece for piece in preamble if language.braces.a_type.search(piece.code)]

    nodes = [node for piece in pieces if problem.entry_point in piece.binds for node in piece.nodes]
    first, *rest = (test for test in problem.tests if isinstance(test, AssertTest))
    return Function(
        _inserted(late, code, after=[piece for piece in pieces if piece.defines & needs]),
        problem.entry_point,
        declarations=[node for node in nodes if node.type not in ("comment", ";")],
        given=joined([piece for piece in left if piece not in late]),
        replaced=joined([piece for piece in changed if piece not in types]),
        statement=joined([piece for piece in preamble if piece not in types]),
        types=sorted({name for piece in types for name in piece.binds}),
        helpers=first.setup[0],
        tests=[first._replace(setup=first.setup[1:]), *rest],
    )


def _spelling(piece: Piece) -> str:
    return "".join(piece.code.split())


def _dependants(pieces: list[Piece], names: set[str]) -> tuple[list[Piece], set[str]]:
    """Return the pieces that cannot come before these names, and which of the names they use."""
    found: list[Piece] = []
    for piece in pieces:
        if piece.uses & names.union(*(each.binds for each in found)):
            found.append(piece)
    return found, {name for piece in found for name in piece.uses & names}


def _inserted(pieces: list[Piece], code: str, after: list[Piece]) -> str:
    if not pieces:
        return code
    source = code.encode(errors="replace")
    end = max((piece.nodes[-1].end_byte for piece in after), default=0)
    return f"{source[:end].decode()}\n{joined(pieces)};{source[end:].decode()}"
