"""Estimating a word's syllables from its English spelling."""

import functools
import re

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # Also the parts of snake_case and camelCase.
_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(
    r"""
    (?<=[^aeiouy])(?<![^aeiouylr]l) e$          # 'time', but not 'table'
    | (?<=[^aeiouytd])(?<![^aeiouylr]l) ed$     # 'returned', but not 'sorted' or 'doubled'
    | (?<=[^aeiouycgsxz])(?<![^aeiouylr]l)(?<![cs]h) es$  # 'takes', but not 'cases' or 'tuples'
    | (?<=[aeiou][^aeiouy]) e(?=(?:ly|ful|less|ness)$)    # 'lately'
    | (?<=[gq]) ue(?=s?$)                       # 'unique'
    """,
    re.VERBOSE,
)
_TWO_SYLLABLES_IN_ONE_RUN = re.compile(
    r"""
    (?<![ct])ia | (?<=[ct])ia(?=t)              # 'variable', 'associate', but not 'special'
    | (?<![cgstxln])io                          # 'previous', but not 'function'
    | (?<![gq])ua | iu                          # 'actual', but not 'equal'; 'radius'
    | (?<=[aeiouy])ing$                         # 'being'
    | (?<=cr)ea(?=t)                            # 'create'
    """,
    re.VERBOSE,
)


@functools.lru_cache(maxsize=100_000)
def count_syllables(word: str) -> int:
    """A word without Latin letters, such as a number, counts as one syllable."""
    return max(1, sum(_syllables_in(piece.lower()) for piece in _PIECE.findall(word)))


def _syllables_in(letters: str) -> int:
    runs = len(_VOWELS.findall(_SILENT_E.sub("", letters)))
    return max(1, runs + len(_TWO_SYLLABLES_IN_ONE_RUN.findall(letters)))
