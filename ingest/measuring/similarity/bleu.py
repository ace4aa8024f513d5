"""sacrebleu's sentence BLEU, from 0 to 1, without its reading both texts again for every pair."""

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from ingest.measuring.similarity.bags import Bag, count_shared, ngrams_of

_TOKENISE = Tokenizer13a()  # type: ignore[no-untyped-call]


def bleu_ngrams(code: str) -> list[Bag]:
    return ngrams_of(_TOKENISE(code.rstrip()).split())


def bleu(candidate: list[Bag], reference: list[Bag]) -> float:
    result = BLEU.compute_bleu(
        correct=count_shared(candidate, reference),
        total=[len(bag) for bag in candidate],
        sys_len=len(candidate[0]),
        ref_len=len(reference[0]),
        smooth_method="exp",
        effective_order=True,
    )
    return min(result.score / 100, 1.0)  # Rounding takes a perfect score just past 100.
