import math
import os
import subprocess
import sys

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from ingest.languages.python import PYTHON
from ingest.measuring.similarity.bleu import bleu, bleu_ngrams
from ingest.measuring.similarity.codebleu import codebleu, parts_of, profile_of
from ingest.measuring.similarity.samples import compare_samples
from tests.support.studies import ROOT

LOOP = "def total(xs):\n    s = 0\n    for x in xs:\n        s += x\n    return s\n"
RENAMED = "def total(ys):\n    t = 0\n    for y in ys:\n        t += y\n    return t\n"
SHORT = "def total(xs):\n    return sum(xs)\n"

PIECES = ["x", "y", "1", " ", "\n", "    ", "=", ",", "(", ")", ":", "for ", " in ", "'", "é", "-"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join).filter(str.strip)


def parts(candidate, reference):
    return parts_of(profile_of(candidate, PYTHON), profile_of(reference, PYTHON))


def score(candidate, reference):
    return codebleu(profile_of(candidate, PYTHON), profile_of(reference, PYTHON))


@given(texts, texts)
def test_bleu_is_sacrebleus(candidate, reference):
    expected = sacrebleu.sentence_bleu(candidate, [reference]).score / 100
    assert bleu(bleu_ngrams(candidate), bleu_ngrams(reference)) == pytest.approx(expected)


@given(texts, texts)
def test_codebleu_of_any_text_is_a_share_and_is_whole_for_a_copy(candidate, reference):
    assert 0 <= score(candidate, reference) <= 1
    assert score(candidate, candidate) == 1


def test_the_four_parts_of_a_pair_worked_out_on_paper():
    found = parts("a = b or c", "a = b or c or d")
    # Every n-gram of the candidate matches, and it has 5 words against 7.
    assert found.ngrams == pytest.approx(math.exp(1 - 7 / 5))
    # It has one of the two `or`, each worth five words.
    assert found.weighted_ngrams == pytest.approx((9 / 15 * 4 / 6 * 3 / 5 * 2 / 4) ** 0.25)
    # Of module, statement, assignment and two operations, it has the inner operation.
    assert found.syntax == 1 / 5
    # It has the origins b and c, but not d, nor what a is computed from.
    assert found.dataflow == 2 / 4


def test_renaming_changes_the_words_but_not_the_syntax_or_the_flow():
    found = parts(RENAMED, LOOP)
    assert (found.syntax, found.dataflow) == (1, 1)
    assert found.ngrams < 0.2


def test_rewiring_changes_the_flow_but_not_the_syntax():
    found = parts("a = 1\nb = a\nc = a\n", "a = 1\nb = a\nc = b\n")
    assert found.syntax == 1
    assert found.dataflow < 1


def test_parallel_targets_each_have_their_own_value():
    assert parts("a, b = x, y", "a = x\nb = y").dataflow > parts("a, b = x + y", "a = x\nb = y")[3]


def test_sharing_no_flow_earns_nothing_and_a_reference_without_flow_has_three_parts():
    assert parts("pass", LOOP).dataflow == 0
    *three, dataflow = parts("print(1 + 2)", "print(1 + 3)")
    assert dataflow is None
    assert score("print(1 + 2)", "print(1 + 3)") == pytest.approx(sum(three) / 3)


def test_a_score_is_the_same_in_every_process():
    program = (
        "from ingest.measuring.similarity.codebleu import *\n"
        "from ingest.languages.python import PYTHON\n"
        f"print(codebleu(profile_of({SHORT + RENAMED!r}, PYTHON), profile_of({LOOP!r}, PYTHON)))"
    )
    for seed in "12":
        env = {**os.environ, "PYTHONHASHSEED": seed}
        output = subprocess.check_output([sys.executable, "-c", program], env=env, cwd=ROOT)
        assert float(output) == score(SHORT + RENAMED, LOOP)


def test_sixty_nested_loops_are_scored():
    code = "".join(f"{' ' * n}for i{n} in i{n - 1}:\n" for n in range(60)) + " " * 60 + "s += 1\n"
    assert 0.5 < score(code, code + "print(s)\n") < 1


def test_the_nearest_reference_counts_whatever_its_docstring():
    documented = LOOP.replace(":\n", ':\n    """Add up the numbers."""  # Slowly.\n', 1)
    (found,) = compare_samples([LOOP], [SHORT, documented], PYTHON).values()
    assert (found.gold_sim_cb, found.gold_sim_b) == pytest.approx((1, 1))


def test_a_sample_is_compared_with_every_other_sample_but_not_itself():
    found = compare_samples([LOOP, SHORT, LOOP], [], PYTHON)
    assert found[LOOP].mut_sim_cb == pytest.approx((1 + score(LOOP, SHORT)) / 2)
    assert found[SHORT].mut_sim_cb == pytest.approx(score(SHORT, LOOP))
    assert found[SHORT].mut_sim_b == pytest.approx(
        sacrebleu.sentence_bleu(SHORT, [LOOP]).score / 100
    )


def test_one_sample_without_a_reference_has_no_similarity():
    assert compare_samples([LOOP], [], PYTHON) == {LOOP: (None, None, None, None)}


@pytest.mark.parametrize(
    "unreadable", ["[" * 5000 + "]" * 5000, "# Nothing.\n", "x\n" * 60_000], ids=len
)
def test_an_unreadable_program_takes_no_part(unreadable):
    found = compare_samples([LOOP, unreadable, SHORT], [unreadable, LOOP], PYTHON)
    assert found == compare_samples([LOOP, SHORT], [LOOP], PYTHON)
