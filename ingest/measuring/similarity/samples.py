"""Comparing the samples of one prompt and model with the references and with each other."""

import functools
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ingest.languages.base import Language
from ingest.limits import PROGRAM
from ingest.measuring.similarity.bags import Bag
from ingest.measuring.similarity.bleu import bleu, bleu_ngrams
from ingest.measuring.similarity.codebleu import Profile, codebleu, profile_of
from ingest.measuring.similarity.outline import TooDeepError
from ingest.measuring.syntax import without_comments


class Similarities(NamedTuple):
    gold_sim_cb: float | None
    gold_sim_b: float | None
    mut_sim_cb: float | None
    mut_sim_b: float | None


class _Program(NamedTuple):
    profile: Profile
    ngrams: list[Bag]


def compare_samples(
    codes: Sequence[str], references: Sequence[str], language: Language
) -> dict[str, Similarities]:
    """Score each program against its nearest reference, and on average against the other samples.

    A program that cannot be read has no scores, and no part in those of the others.
    """
    golds = [program for code in references if (program := _read(code, language))]
    copies = Counter(codes)
    programs = {code: program for code in copies if (program := _read(code, language))}
    scores = {}
    for code, program in programs.items():
        others = [copies[other] - (other == code) for other in programs]
        to_golds = [_compare(program, gold) for gold in golds]
        to_others = [_compare(program, other) for other in programs.values()]
        gold_cb, gold_b = map(max, zip(*to_golds, strict=True)) if golds else (None, None)
        mutual_cb, mutual_b = (
            (fmean(column, weights=others) for column in zip(*to_others, strict=True))
            if any(others)
            else (None, None)
        )
        scores[code] = Similarities(gold_cb, gold_b, mutual_cb, mutual_b)
    return scores


def _compare(candidate: _Program, reference: _Program) -> tuple[float, float]:
    if candidate is reference:
        return 1.0, 1.0
    return codebleu(candidate.profile, reference.profile), bleu(candidate.ngrams, reference.ngrams)


@functools.lru_cache(maxsize=256)  # A problem's prompts share references and many programs.
def _read(code: str, language: Language) -> _Program | None:
    if len(code) > PROGRAM.most:
        return None
    # A reference's docstring is the original prompt, so quoting it would count as similar code.
    bare = without_comments(code, language)
    try:
        return _Program(profile_of(bare, language), bleu_ngrams(bare)) if bare.strip() else None
    except TooDeepError:
        return None
