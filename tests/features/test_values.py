"""The features that lftk lacks, on prompts small enough to work out on paper."""

import math

import pytest

from tests.features.texts import NAMED

EXPECTED = {
    # The grid:  dog s-s,  cat o s -,  garden - x -.  Three nouns take two steps each.
    "grid": {
        **dict.fromkeys(["grid_os", "grid_ns", "grid_nx", "grid_xn"], 1 / 6),
        "grid_sn": 2 / 6,
        "grid_nn": 0,
        "grid_ss": 0,
        "coherence_links": 2 / 3,
        "coherence_roles": (3 * 3 + 2 * 3) / 3,
        "coherence_near_links": (1 / 2 + 1) / 3,
        "coherence_near_roles": (9 / 2 + 6) / 3,
        "max_word_ps": 6,
        "sd_word_ps": math.sqrt(14) / 3,
        "hapax_share": 5 / 8,
        "local_ttr": 8 / 14,
        "yule_k": 10_000 * (25 + 4 + 4 + 5 - 14) / 14**2,
        "n_imperative": 0,
    },
    # chased(dog(The, old), cat(a))
    "tree": {
        "max_tree_height": 3,
        "a_depth_pw": 8 / 6,
        "t_branch": 3,
        "branching_factor": 5 / 3,
        "dependency_distance": (2 + 1 + 1 + 1 + 2) / 5,
        "left_branching_share": 4 / 5,
        "words_before_root": 3,
        "n_content": 4,
        "adj_per_noun": 1 / 2,
        "linsear": 6 / 2 - 1,
        "lix": 6,
        "grid_nn": None,
        "concept_noise": None,
    },
    "phrases": {
        "n_np": 4,
        "n_vp": 3,
        "n_pp": 1,
        "n_sbar": 2,
        "n_adjp": 1,
        "n_advp": 1,
        "n_relative": 1,
        "n_passive": 1,
        "sbar_per_vp": 2 / 3,
    },
    # Concepts: sort 3, list, array, string. Topics: ordering 3, sequences 2, text 1.
    "topics": {
        "n_concept": 4,
        "concept_richness": (3 + 2 + 3 + 4) / 6,
        "concept_clarity": 3 / 6 - 1 / 4,
        "concept_entropy": 1 / 2 + math.log2(6) / 2,
        "n_topic": 3,
        "topic_richness": (3 + 2 * 2 + 3) / 6,
        "topic_noise": 1.5,
        "topic_word_share": 1,
    },
    "cues": {
        "n_politeness": 1,
        "n_address": 1,
        "n_constraint": 1,
        "n_condition": 1,
        "n_edge_case": 2,
        "n_negation": 1,
        "n_example_cue": 1,
        "n_type_name": 3,
        "n_number": 3,
        "n_comparison": 1,
        "n_question": 1,
        "n_identifier": 4,
        "n_uidentifier": 3,
        "n_imperative": 3,
    },
    "with samples": {"t_word": 6, "n_example": 1, "n_code_line": 6, "n_number": 0},
    "stub": {"n_example": 2, "n_signature": 1, "n_type_hint": 3, "n_code_line": 5, "t_sent": 1},
    # Of 100 and 2 it keeps "two"; of values, limit and max_item it keeps one.
    "drifted": {
        "kept_numbers": 1 / 2,
        "n_new_number": 1,
        "kept_identifiers": 1 / 3,
        "kept_signature": 2 / 3,
        "kept_code_lines": 0,
        "kept_bigrams": 5 / 14,
        "word_overlap": 9 / 20,
        "length_ratio": 15 / 15,
    },
}


@pytest.mark.parametrize("name", EXPECTED)
def test_features_have_the_values_worked_out_on_paper(features, name):
    found = {feature: features[NAMED[name]][feature] for feature in EXPECTED[name]}
    assert found == pytest.approx(EXPECTED[name])


@pytest.mark.parametrize("name", ["stub", "stub with instruction"])
def test_an_original_is_wholly_faithful_with_or_without_our_instruction(features, name):
    row = features[NAMED[name]]
    assert {value for feature, value in row.items() if feature.startswith("kept_")} == {1}
    assert (row["word_overlap"], row["length_ratio"], row["new_concept_share"]) == (1, 1, 0)


def test_code_and_samples_change_no_feature_of_the_prose(features):
    bare, with_samples = features[NAMED["bare"]], features[NAMED["with samples"]]
    changed = {name for name in bare if bare[name] != with_samples[name]}
    assert changed == {"n_code_line", "t_code_char", "code_share", "n_example"}


@pytest.mark.parametrize("name", ["blank", "punctuation", "code only"])
def test_without_prose_counts_are_zero_and_ratios_are_null(features, name):
    row = features[NAMED[name]]
    assert (row["t_word"], row["n_noun"], row["t_n_ent"], row["n_negation"]) == (0, 0, 0, 0)
    ratios = [f for f in row if f.startswith(("a_", "simp_", "root_", "grid_")) or "_per_" in f]
    assert {row[feature] for feature in [*ratios, "fkre"]} == {None}


def test_a_missing_prompt_has_no_features(features):
    assert set(features[None].values()) == {None}


def test_one_word_has_no_ratio_that_needs_two(features):
    row = features[NAMED["one word"]]
    assert (row["t_word"], row["simp_ttr"]) == (1, 1)
    assert {row[name] for name in ("bilog_ttr", "uber_ttr", "dependency_distance")} == {None}


@pytest.mark.parametrize("name", ["chinese", "russian"])
def test_other_scripts_have_counts_but_no_english_readability(features, name):
    row = features[NAMED[name]]
    assert row["t_word"] > 0
    assert {row[feature] for feature in ("fkre", "smog", "a_kup_pw")} == {None}


def test_no_prompt_gives_an_infinity_or_a_nan(features):
    values = [value for row in features.values() for value in row.values() if value is not None]
    assert all(map(math.isfinite, values))


def test_new_numbers_are_counted_in_every_prompt_that_has_an_original(features):
    counts = [row["n_new_number"] for row in features.values() if row["length_ratio"] is not None]
    assert 0 in counts
    assert None not in counts
