"""The answer in a language with braces, by the same rules as in Python."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby

from ingest.extraction.blocks import MOST_BLOCKS, Stretch, stretches_of
from ingest.languages.base import Braces, Language
from ingest.languages.names import followed
from ingest.languages.pieces import Piece, joined, pieces_of
from ingest.limits import PROGRAM
from ingest.problems.problem import Problem
from ingest.prose import BRACE_CODE, COMMENT

Block = list[Piece]


def answer_in_braces(reply: str, problem: Problem, language: Language) -> str | None:
    """Return the reply's program; failing that its broken attempt, or None if it has no code."""
    braces = language.braces
    assert braces is not None
    texts = _last_that_fit(list(stretches_of(reply, braces.fence_tags)), language)
    blocks = [pieces_of(text, language) for text in texts]
    if problem.entry_point:
        code = _function(blocks, problem, language, braces) or _body(
            texts, problem, language, braces
        )
    else:
        code = _script(texts, blocks, braces)
    return code or _broken_attempt(texts, problem)


def _broken_attempt(texts: list[str], problem: Problem) -> str | None:
    attempts = [text for text in texts if re.search(r"[{;]|=>", text) and "(" in text]
    best = max(attempts, key=lambda text: (problem.entry_point in text, len(text)), default=None)
    return _tidy(best) if best else None


def _code_in(stretch: Stretch, language: Language) -> Iterator[str]:
    """Yield a fenced block whole, and of other text the runs of lines that are not prose."""
    text = stretch.text[-PROGRAM.most :]
    if not text.strip() or not language.can_parse_soon(text):
        return
    if stretch.fence != "none" or not language.parse(text).has_error:
        yield text
        return
    # A comment holds prose, but belongs to the code.
    masked = COMMENT.sub(lambda comment: re.sub(r"(?m)^.*", "//", comment[0]), text)
    lines = zip(text.split("\n"), masked.split("\n"), strict=True)
    for is_code, run in groupby(lines, key=lambda pair: _may_be_code(pair[1])):
        if is_code:
            yield "\n".join(line for line, _ in run)


def _may_be_code(line: str) -> bool:
    return line[:1] in " \t" or bool(BRACE_CODE.match(line))


def _last_that_fit(stretches: list[Stretch], language: Language) -> list[str]:
    """Of a reply that repeats itself, only the end is read."""
    kept: list[str] = []
    room = PROGRAM.most
    texts = (text for each in reversed(stretches) for text in [*_code_in(each, language)][::-1])
    for text in filter(str.strip, texts):
        if (room := room - len(text)) < 0:
            break
        kept.append(text)
    return kept[::-1]


def _function(
    blocks: list[Block], problem: Problem, language: Language, braces: Braces
) -> str | None:
    entry = problem.entry_point
    places = [n for n, block in enumerate(blocks) if any(_is_entry(p, entry) for p in block)]
    if not places:
        return None
    place = next((n for n in reversed(places) if not _lacks_a_part(blocks[n], entry)), places[-1])
    given = {name for piece in pieces_of(problem.preamble, language) for name in piece.binds}
    # Of two definitions that open alike, such as the statement's and the answer, the last stands.
    last = {_opening(piece): piece for piece in blocks[place] if piece.is_whole}
    answer = [
        piece
        for piece in blocks[place]
        if piece.is_whole and (not piece.binds or last[_opening(piece)] is piece)
    ]
    demos = _using(answer, {entry, *braces.demo_names})
    acts = [piece for piece in answer if not piece.binds]
    roots = [piece for piece in answer if entry in piece.binds]
    roots += [p for p in acts if not p.uses & demos or braces.setting.search(p.code)]
    others = [*blocks[place + 1 :], *blocks[:place][::-1]]
    kept = _needed(answer, roots)
    return joined([*_borrowed(kept, others, given, braces), *kept])


def _is_entry(piece: Piece, entry: str) -> bool:
    """A variable in a body may have the function's name."""
    return entry in piece.defines and bool(re.search(r"[({]|=>", piece.code))


def _lacks_a_part(block: Block, entry: str) -> bool:
    """Say whether the block was cut off in the middle of something that the function needs."""
    needs = _open_names(_needed(block, [piece for piece in block if entry in piece.defines]))
    headings = (re.split(r"[(={]", piece.code)[0] for piece in block if not piece.is_whole)
    return any(needs.intersection(heading.split()[-1:]) for heading in headings)


def _opening(piece: Piece) -> str:
    return "".join(piece.code.partition("{")[0].split())


def _using(block: Block, names: set[str]) -> set[str]:
    """Return these names, and those of all that uses them."""
    return followed(names, ((piece.uses, piece.binds) for piece in block))


def _needed(block: Block, roots: Iterable[Piece]) -> Block:
    """Return the roots and whatever they use of the block, in the block's order."""
    roots = list(roots)
    used = {name for piece in roots for name in piece.uses}
    names = followed(used, ((piece.binds, piece.uses) for piece in block))
    chosen = set(map(id, roots))
    return [p for p in block if p.is_whole and (id(p) in chosen or p.binds & names)]


def _open_names(pieces: Block) -> set[str]:
    """A prototype leaves its name open, and an import does not."""
    met = {
        n
        for p in pieces
        for n in p.binds
        if p.defines or not p.code.endswith(");") or "=" in p.code
    }
    return {name for piece in pieces for name in piece.uses} - met


def _borrowed(kept: Block, others: list[Block], given: set[str], braces: Braces) -> Block:
    """Return what other blocks define that is needed, each from the first block that has it."""
    borrowed: Block = []
    for block in others[:MOST_BLOCKS] * 2:  # What one block lends may need one that came first.
        have = {piece.code for piece in [*borrowed, *kept]}
        missing = _open_names([*borrowed, *kept]) - given
        defined = {name for piece in [*borrowed, *kept] for name in piece.defines}
        offered = [p for p in block if p.code not in have and not p.binds & defined]
        if lent := [piece for piece in offered if piece.binds & missing]:
            settings = [piece for piece in offered if braces.setting.search(piece.code)]
            borrowed = [*_needed(offered, [*lent, *settings]), *borrowed]
    return borrowed


def _body(texts: list[str], problem: Problem, language: Language, braces: Braces) -> str | None:
    """Continue the statement's function with the last text that can be its body."""
    for text in reversed(texts if problem.stub else []):
        body = text.strip("\n").rstrip()
        returns = any(not p.binds and "return" in p.code for p in pieces_of(body, language))
        for closing in ["\n", "\n}\n"] if returns else ["\n"]:
            function, *rest = pieces_of(problem.stub + body + closing, language)
            if problem.entry_point in function.defines:
                return _function([[function, *rest]], problem, language, braces)
    return None


def _script(texts: list[str], blocks: list[Block], braces: Braces) -> str | None:
    """Return the last whole program, as it was written, preferring one that reads its input."""
    codes = ["\n".join(piece.code for piece in block) for block in blocks]
    places = [
        place
        for place, block in enumerate(blocks)
        if braces.program.search(codes[place]) and all(piece.is_whole for piece in block)
    ]
    if not places:
        return None
    place = max(reversed(places), key=lambda n: bool(braces.reads_input.search(codes[n])))
    # Another program is a draft, whose names are not what this one means.
    parts = [blocks[n] for n in sorted(set(range(place)).difference(places), reverse=True)]
    borrowed = joined(_borrowed(blocks[place], parts, set(), braces))
    return borrowed + "\n" * bool(borrowed) + _tidy(texts[place])


def _tidy(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip() + "\n"
