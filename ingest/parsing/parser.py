"""Turning texts into rows of `raw.parses`: their prose, its tokens, and all that is not prose."""

import functools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ingest.parsing import english
from ingest.parsing.syllables import count_syllables
from ingest.prose import Part, split_prose

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Parse = dict[str, Any]

# No sentence runs on past a blank line, a heading or the start of a list item.
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|^[ \t]*(?:[-*•]|\d+[.)])[ \t]+|-{3,}|^#+ ", re.MULTILINE)
# spaCy needs about 10 kB of memory a character, so a longer paragraph is parsed in pieces.
_PIECE_OF_A_PARAGRAPH = re.compile(r"\S.{0,20000}(?=\s|$)")
# Its tokeniser takes quadratic time on a run of punctuation, so a longer run is cut up.
_WORD = re.compile(r"\S{1,300}")
_LATEX = re.compile(r"\$[^$]*[^$\s]\$")
_PARAGRAPHS_IN_A_BATCH = 32
_LONGEST_IN_A_BATCH = 2000


def parse_texts(texts: Sequence[str]) -> list[Parse]:
    from threadpoolctl import threadpool_limits

    parts = [split_prose(text, in_docstrings=True, in_examples=True) for text in texts]
    paragraphs = [list(_paragraphs(each)) for each in parts]
    # Instructions, templates and headings recur from prompt to prompt.
    distinct = list(dict.fromkeys(paragraph for each in paragraphs for paragraph in each))
    language = _language()
    with threadpool_limits(1, "blas"):  # The matrices are too small to gain from threads.
        short = [each for each in distinct if len(each) <= _LONGEST_IN_A_BATCH]
        parsed = language.pipe(short, batch_size=_PARAGRAPHS_IN_A_BATCH)
        documents = dict(zip(short, parsed, strict=True))
        documents |= {each: language(each) for each in distinct if each not in documents}
    return [
        {
            "prose": "\n".join(its_paragraphs),
            "tokens": _tokens([documents[paragraph] for paragraph in its_paragraphs]),
            "verbatim": "\n".join(part.text for part in its_parts if not part.is_prose),
        }
        for its_parts, its_paragraphs in zip(parts, paragraphs, strict=True)
    ]


@functools.cache
def _language() -> "Language":
    # Where PyTorch is installed, spaCy spends seconds importing it. This model never uses it.
    hides_torch = "torch" not in sys.modules
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    try:
        import spacy
        from thinc.api import use_ops
    finally:
        if hides_torch:
            del sys.modules["torch"]

    with use_ops("numpy", use_blis=False):  # NumPy's own matrix product parses a quarter faster.
        return spacy.load(english.model_folder(), exclude=["senter"])


def _paragraphs(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        for paragraph in _PARAGRAPH_BREAK.split(part.text) if part.is_prose else []:
            yield from _PIECE_OF_A_PARAGRAPH.findall(" ".join(_WORD.findall(paragraph)))


def _tokens(documents: list["Doc"]) -> list[dict[str, Any]]:
    tokens: list[dict[str, Any]] = []
    sentence = -1
    for document in documents:
        offset = len(tokens)
        # Unicode does not call these punctuation, but they only quote code and formulas.
        markup = "`$" if _LATEX.search(document.text) else "`"
        for token in document:
            is_word = not token.is_punct and bool(token.text.strip(markup))
            sentence += bool(token.is_sent_start)
            tokens.append(
                {
                    "text": token.text,
                    "lemma": token.lemma_,
                    "pos": token.pos_,
                    "tag": token.tag_,
                    "dependency": token.dep_,
                    "head": offset + token.head.i,
                    "depth": sum(1 for _ in token.ancestors),
                    "sentence": sentence,
                    "entity": token.ent_type_ or None,
                    "starts_entity": token.ent_iob_ == "B",
                    "is_stop": token.is_stop,
                    "is_word": is_word,
                    "syllables": count_syllables(token.text) if is_word else 0,
                }
            )
    return tokens
