"""Telling a prompt's prose from its code, examples and sample data.

Only prose is rephrased, and only prose has linguistic features. Where the two are hard to tell
apart, a line counts as an example: a sentence left alone does less harm than an altered example.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*(?:```|~~~)")
COMMENT = re.compile(r"(/\*(?s:.*?)(?:\*/|\Z)|(?<![^\s;{}])//.*(?:\n[ \t]*//.*)*)")
"""A comment in a language with braces. Neighbouring lines of `//` are one."""
BRACE_CODE = re.compile(
    r"\s*+(?:#\s*(?:include|define|undef|if|else|endif|pragma)|//|[{})\]]|['\"]use strict"
    r"|(?:template|import|else)\b|(?:public|private):|[a-z_$][\w$.:<>,*& ]*[(=](?<! \())"
    r"|.*(?:[;{]|;\s*\})\s*(?://.*)?$"
)
"""A line that is code in such a language."""
_OPENS_BRACES = re.compile(r"(?m)\)\s*+(?:=>\s*+)?\{[ \t\r]*$")
_COMMENT_MARKS = re.compile(r"(?m)^[ \t]*+(?:/\*+|//+|\*(?!/))|\*/\Z")
_DOCSTRING_QUOTE = re.compile(r"""(\"{3}|'{3})""")
_OPENS_CODE = re.compile(r"\s*(?:(?:async )?def \w+\s*\(|class \w+\s*[:(])")
_CODE = re.compile(
    r"\s*(?:import [\w.]+(?:$|,| as )|from [\w.]+ import |@\w|assert |->|[A-Za-z_]\w* = [\"'\[{])"
)
_EXAMPLE_HEADING = re.compile(
    r"[\W_]*+(?:(?:for |here are some |some )?(?:examples?|samples?|test cases?)"
    r"(?:[ _](?:input|output|usage|tests?|case)s?)?|e\.g)(?:[\W\d_]*+$|\s*+#?\d*+\s*+:)",
    re.IGNORECASE,
)
_PROSE_HEADING = re.compile(
    r"[\W_]*+(?:notes?|explanation|constraints?|hints?|variables|subtasks?|scoring|task)"
    r"(?:[\W\d_]*$|\s*:)|-{3,}(?!input|output)[a-z ]+:?-{3,}\s*$",
    re.IGNORECASE,
)
_DATA_HEADING = re.compile(r"[\W_]*+(?:sample |example )?(?:input|output)[\W\d_]*$", re.IGNORECASE)
_LABELLED_DATA = re.compile(r"\W*(?:input|output)\s*:\s*(?:\w+\s*=|[-\d\[({\"']|true|false)", re.I)
_CALL_WITH_LITERAL = re.compile(r"\w\((?:\w+\s*=\s*)?(?:[-\d\[({\"']|True|False|None)")
_RESULT = re.compile(r"==|=>|->|➞|→|#|\)\s*(?:=|$|should|returns?\b|gives\b|is\b)")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE = re.compile(r"\s*+[A-Z][^\[\]{}=<>]*+")
_WORDS_IN_A_SENTENCE, _WORDS_IN_A_LONG_LINE = 5, 10
_WORDS_IN_A_PARAGRAPH = 20


class Part(NamedTuple):
    text: str
    is_prose: bool


def split_prose(text: str, *, in_docstrings: bool, in_examples: bool = False) -> list[Part]:
    """Cut the text into parts that join up to it again, but for the marks of comments.

    With `in_docstrings`, the sentences in a function's docstring or comment count as prose too.
    With `in_examples`, so does a paragraph that has an example in it or stands among examples.
    """
    pieces = []
    is_prose = False
    is_a_stub = in_docstrings and _leaves_a_function_open(text)
    for piece, verdict in (
        _classified_in_braces(text) if is_a_stub else _classified(text, in_docstrings, in_examples)
    ):
        is_prose = is_prose if verdict is None else verdict
        pieces.append((piece, is_prose))
    groups = itertools.groupby(pieces, key=lambda piece: piece[1])
    return [Part("".join(piece for piece, _ in group), is_prose) for is_prose, group in groups]


def _classified(
    text: str, in_docstrings: bool, in_examples: bool
) -> Iterator[tuple[str, bool | None]]:
    """Yield each line or piece of one, with None for a blank that goes with what came before."""
    examples = _Examples()
    in_fence = in_code = False
    open_quote = ""
    for line in _LINE.findall(text):
        if not open_quote:
            if _FENCE.match(line):
                is_one_line = line.count("```") > 1
                in_fence, in_code = in_fence if is_one_line else not in_fence, False
                yield line, False
                continue
            in_code = bool(_OPENS_CODE.match(line)) or (in_code and line[0] in " \t\r\n)")
        if not (in_fence or in_code):
            verdict = examples.is_prose(line)
            yield line, (in_examples and _is_a_paragraph(line)) or verdict
            continue
        for piece in filter(None, _DOCSTRING_QUOTE.split(line)):
            if piece == open_quote or (not open_quote and _DOCSTRING_QUOTE.fullmatch(piece)):
                open_quote, examples = "" if open_quote else piece, _Examples()
                yield piece, False
            else:
                yield piece, examples.is_prose(piece) if open_quote and in_docstrings else False


def _leaves_a_function_open(text: str) -> bool:
    """Recognise the statement of a function in a language with braces, whatever is around it."""
    code, n_comments = COMMENT.subn("", text)
    return n_comments > 0 and code.count("{") > code.count("}") and bool(_OPENS_BRACES.search(code))


def _classified_in_braces(text: str) -> Iterator[tuple[str, bool | None]]:
    """The prose of such a statement is in its comments, and in what a template puts around it."""
    around = _Examples()
    for place, stretch in enumerate(COMMENT.split(text)):
        if place % 2:
            inside = _Examples()
            # Its marks become spaces, so that they are no words and end no sentence.
            blanked = _COMMENT_MARKS.sub(lambda marks: " " * len(marks[0]), stretch)
            yield from ((line, inside.is_prose(line)) for line in _LINE.findall(blanked))
            continue
        for line in _LINE.findall(stretch):
            is_code = line[0] in " \t" or BRACE_CODE.match(line) or _FENCE.match(line)
            yield line, False if is_code and line.strip() else around.is_prose(line)


class _Examples:
    """Follows the lines of one text in and out of its examples."""

    def __init__(self) -> None:
        self._in_section = self._in_session = self._in_data = False
        self._after_blank = True

    def is_prose(self, line: str) -> bool | None:
        after_blank, self._after_blank = self._after_blank, not line.strip()
        if not line.strip():
            self._in_session = False
            return None
        line = line.rstrip()
        expects_data = self._in_data
        self._in_data = bool(_DATA_HEADING.match(line)) or (expects_data and not after_blank)

        if _EXAMPLE_HEADING.match(line) or _LABELLED_DATA.match(line):
            self._in_section = True
        elif line.lstrip().startswith(">>>"):
            self._in_session = True
        elif self._in_section and _PROSE_HEADING.match(line):
            self._in_section = self._in_data = False
        elif not expects_data and _starts_a_sentence(line, after_blank):
            self._in_section = False
        if self._in_section or self._in_session or _CODE.match(line):
            return False
        if _CALL_WITH_LITERAL.search(line) and _RESULT.search(line):
            return False
        return bool(_WORD.search(line))


def _starts_a_sentence(line: str, after_blank: bool) -> bool:
    stands_apart = after_blank and line.endswith(tuple(".:?!"))
    fewest = _WORDS_IN_A_SENTENCE if stands_apart else _WORDS_IN_A_LONG_LINE
    has_data = not stands_apart and re.search(r"""[\d"]""", line)
    return bool(_SENTENCE.fullmatch(line)) and not has_data and len(_WORD.findall(line)) >= fewest


def _is_a_paragraph(line: str) -> bool:
    words = line.split()
    is_long = sum(word.isalpha() for word in words) >= _WORDS_IN_A_PARAGRAPH
    return is_long and words[0].istitle() and words[-1].endswith((".", ":", "?", "!"))
