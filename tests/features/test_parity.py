"""Agreement with lftk on plain prose, apart from the faults that docs/features.md lists."""

import re

import pytest

from ingest.parsing import english
from ingest.parsing.syllables import count_syllables
from tests.features.texts import PLAIN

lftk = pytest.importorskip("lftk")

NOT_KEPT = re.compile(r"corr_.*|rt_.*|.*space.*|n_punct")
"""Other features rescaled or renamed, and counts of white space."""

FAULTS = {
    "counts punctuation among distinct words": r"t_uword|.*_ttr",
    "uses lemmas where it should not": r".*_ttr_no_lem",
    "miscounts syllables": r"t_syll\d?|a_syll_p[ws]|fkre|fkgl|fogi",
    "has another formula for SMOG": r"smog",
    "counts percentages as money": r".*_money.*",
    "confuses two counts of punctuation": r"a_punct_p[ws]|.*_punct_var",
}
FAULTY = re.compile("|".join(FAULTS.values()))


@pytest.fixture(scope="module")
def documents():
    import spacy

    return list(spacy.load(english.model_folder()).pipe(PLAIN))


@pytest.fixture(scope="module")
def theirs(documents):
    extractor = lftk.Extractor(docs=documents)
    extractor.customize(punctuations=False, round_decimal=9)
    return extractor.extract()


def agree(ours, theirs):
    """Where a ratio has nothing beneath it, lftk gives 0."""
    return theirs == 0 if ours is None else ours == pytest.approx(theirs, abs=1e-6)


def test_we_lack_only_the_duplicates(features, theirs):
    missing = theirs[0].keys() - features[PLAIN[0]].keys()
    assert missing == set(filter(NOT_KEPT.fullmatch, theirs[0]))


def test_shared_features_differ_exactly_where_lftk_has_a_listed_fault(features, theirs):
    differing = {
        name
        for text, row in zip(PLAIN, theirs, strict=True)
        for name in row.keys() & features[text].keys()
        if not agree(features[text][name], row[name])
    }
    assert {name for name in differing if not FAULTY.fullmatch(name)} == set()
    for fault, names in FAULTS.items():
        assert any(re.fullmatch(names, name) for name in differing), fault


def test_given_the_right_counts_lftk_agrees_on_the_faulty_features_too(features, documents):
    for text, document in zip(PLAIN, documents, strict=True):
        words = [token for token in document if not token.is_punct]
        syllables = [count_syllables(word.text) for word in words]
        setup = lftk.Extractor(docs=document)
        setup.customize(punctuations=False, round_decimal=9)
        extractor = lftk.lftk.SingleExtractor(document, setup.feature_map, setup.options)
        # lftk caches each count in an attribute, and derives its ratios from there.
        for count, value in {
            "unique_words": len({word.lemma_ for word in words}),
            "unique_words_no_lemma": len({word.lower_ for word in words}),
            "syllables": sum(syllables),
            "words_more_than_two_syllables": sum(n > 2 for n in syllables),
            "words_more_than_three_syllables": sum(n > 3 for n in syllables),
            "punctuations": sum(token.pos_ == "PUNCT" for token in document),
            "named_entities_money": sum(entity.label_ == "MONEY" for entity in document.ents),
        }.items():
            setattr(extractor, f"total_number_of_{count}_", value)
        ours = features[text]
        mended = extractor.run(
            [name for name in setup.feature_map if name in ours and FAULTY.fullmatch(name)]
        )
        mended["smog"] = 1.043 * (mended["t_syll2"] * 30 / ours["t_sent"]) ** 0.5 + 3.1291
        assert [name for name, value in mended.items() if not agree(ours[name], value)] == []
