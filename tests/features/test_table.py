"""The table of features as a whole: its dictionary, its data test and its optional part."""

import shutil

import duckdb
import pandas
import pytest
import yaml

from ingest.parsing.norms import norm_files
from tests.features.texts import MIXTURES, NAMED, PLAIN
from warehouse.dictionary import DBT_PROJECT

needs_norms = pytest.mark.skipif(not norm_files(), reason="the norms extra is not installed")


def test_every_feature_is_in_the_dictionary_under_a_label_of_its_own(measured_study, features):
    rows = measured_study.rows(
        "select name, label from marts.dictionary where kind = 'feature' and description != ''"
    )
    assert {name for name, _ in rows} == features[PLAIN[0]].keys()
    assert len({label for _, label in rows}) == len(rows) >= 255
    assert dict(rows)["root_det_var"] == "variety of determiners"


@needs_norms
def test_every_feature_varies_and_none_is_another_rescaled(features):
    table = pandas.DataFrame([features[text] for text in MIXTURES], dtype=float)
    assert list(table.columns[table.nunique() < 2]) == []
    # Two sparse features can be in line on the few prompts that have both.
    correlations = table.corr(min_periods=20).abs().stack()
    twins = [(a, b) for a, b in correlations[correlations > 1 - 1e-9].index if a < b]
    assert twins == []


@needs_norms
def test_without_lftk_only_the_norms_are_null_until_it_is_installed(
    features, features_without_lftk
):
    definitions = (DBT_PROJECT / "models/features/word_norm_features.yml").read_text("utf-8")
    (model,) = yaml.safe_load(definitions)["models"]
    norms = dict.fromkeys(column["name"] for column in model["columns"])
    assert features_without_lftk == {text: row | norms for text, row in features.items()}
    assert None not in [features[PLAIN[0]][name] for name in norms]


def test_the_data_test_names_each_value_out_of_range(measured_study, study):
    shutil.copytree(measured_study.path, study.path, dirs_exist_ok=True)
    with duckdb.connect(study.warehouse) as db:
        db.execute(
            """
            update marts.prompt_features
            set t_word = -1, simp_ttr = 1.5, fkre = 'inf', smog = 'nan', fkgl = -3, a_word_ps = 9
            where prompt_id = (select prompt_id from marts.prompts where prompt = ?)
            """,
            [NAMED["bare"]],
        ).fetchall()
    failed = study.call("dbt", "test", "--select", "features_are_within_range", status=1)
    assert "features_are_within_range: Got 4 results" in failed.stderr
