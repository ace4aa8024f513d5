from collections import Counter

import numpy as np

from ingest.experiment.design import assign
from ingest.providers.base import Request
from ingest.study.factors import designed_factors
from ingest.study.model_settings import Model
from ingest.study.settings import Design, Settings

CODER = {"name": "m", "provider": "huggingface", "model": "m"}
FACTORS = designed_factors(Settings(models=[CODER]))


def levels(problem, factors=FACTORS, **design):
    return [assignment.levels for assignment in assign(problem, factors, Design(**design))]


def test_a_problem_gets_its_original_a_plain_rephrasing_and_balanced_combinations():
    original, plain, *combinations = levels("p", prompts_per_problem=14)
    assert set(original.values()) == {"none"}
    assert plain == original | {"rephrased": "yes"}
    for factor in FACTORS[1:]:
        counts = Counter(combination[factor.name] for combination in combinations)
        assert counts == dict.fromkeys(factor.levels, 12 // len(factor.levels))


def test_factors_are_drawn_independently():
    rows = [row for problem in range(400) for row in levels(str(problem))[2:]]
    columns = [(f.name, level) for f in FACTORS[1:] for level in list(f.levels)[1:]]
    correlations = np.corrcoef([[row[name] == level for row in rows] for name, level in columns])
    other_factor = np.array([[a != b for a, _ in columns] for b, _ in columns])
    assert np.abs(correlations[other_factor]).max() < 0.07


def test_a_larger_design_begins_with_the_smaller_one():
    assert levels("p", prompts_per_problem=30)[:12] == levels("p") != levels("p", seed=1)


def test_with_templates_alone_every_problem_gets_every_combination():
    template = {"kind": "template", "levels": {"a": "A {prompt}", "b": "B {prompt}"}}
    settings = Settings(
        models=[CODER], design={"intentions": []}, factors={"x": template, "y": template}
    )
    assert len({tuple(row.values()) for row in levels("p", designed_factors(settings))}) == 9


def test_a_replys_key_never_changes_and_ignores_address_and_price():
    """Stored replies are found by this key: if the literal fails, users would pay again."""
    messages = [{"role": "user", "content": "Héllo"}]
    here = Model(provider="openai", model="m", params={"temperature": 0.5})
    there = here.model_copy(
        update={"base_url": "http://127.0.0.1:1", "concurrency": 3, "batch": True}
    )
    assert (
        Request(here, messages, 2).reply_id
        == Request(there, messages, 2).reply_id
        == "5870a44748e0d7abc28c79ea"
    )
    whole, decimal = (Model(provider="openai", model="m", params={"top_p": n}) for n in (1, 1.0))
    assert Request(whole, messages, 0).reply_id == Request(decimal, messages, 0).reply_id
    changes = [{"model": "n"}, {"params": {}}, {"max_tokens": 9}, {"revision": "r"}]
    others = [Request(here.model_copy(update=change), messages, 2) for change in changes]
    others += [Request(here, messages, 1), Request(here, [], 2), Request(here, messages, 2)]
    assert len({request.reply_id for request in others}) == len({r.seed for r in others}) == 7
