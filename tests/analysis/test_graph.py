import graphlib
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.graph.direction import open_directions
from analysis.graph.parents import ParentFinder, members, node_set
from analysis.graph.prepare import prepare
from analysis.graph.screening import screen_features
from analysis.graph.search import OrderSearch
from analysis.simulation import MODEL, simulate


def f1(found, true):
    return 2 * len(found & true) / (len(found) + len(true))


@pytest.mark.parametrize("discovery", ["search", "dibs"])
def test_recovers_the_graph_despite_confounding_and_proxies(marts, simulated, discovery):
    study = simulated(n_problems=300, n_proxies=16, combination_shift=2.0)
    study.fill(marts)
    marts.analyse(discovery)
    assert f1(marts.edges(), study.truth.edges) >= 0.95

    nodes = {node["node"]: node["tier"] for node in marts.rows("nodes")}
    assert set(nodes) == {node for edge in marts.edges() for node in edge}
    for name, tier in nodes.items():
        assert tier == ("intention" if "=" in name else name.split("_")[0])


def test_dibs_particles_find_edges_before_any_refinement():
    from analysis.graph.particles import sample_particles

    truth = simulate(np.random.default_rng(0), n_problems=300)
    data = prepare(MODEL, truth.study).data
    allowed, rng = data.allowed, np.random.default_rng(0)
    steps = [sample_particles(data, data.tier(t), 4, rng) for t in ("feature", "metric")]
    for particle in zip(*steps, strict=True):
        pairs = [(i, j) for step in particle for i, j in np.argwhere(step)]
        assert all(allowed[pair] for pair in pairs)
        assert f1({(data.nodes[i].name, data.nodes[j].name) for i, j in pairs}, truth.edges) > 0.6


@pytest.mark.parametrize(
    "nuisance", [{}, {"combination_shift": 3.0}, {"heterogeneity": 2.0, "prompts_per_problem": 40}]
)
def test_a_null_study_has_no_edges(marts, simulated, nuisance):
    simulated(strength=0.0, n_problems=100, n_features=20, **nuisance).fill(marts)
    marts.analyse()
    assert marts.row("checks", "name = 'graph'")["passed"]
    assert marts.edges() == set()


def test_one_wild_problem_makes_no_edge(marts, simulated):
    study = simulated(strength=0.0, n_problems=100)
    study.frame.loc[5, ["feature_0", "metric_0", "metric_1"]] = 200.0
    study.fill(marts)
    marts.analyse()
    assert marts.edges() == set()


def test_tiers_and_acyclicity_hold_when_the_data_point_the_other_way(marts, simulated):
    study = simulated()
    study.features, study.metrics = study.metrics, study.features
    study.fill(marts)
    marts.analyse()
    rank = {"intention": 0, "feature": 1, "metric": 2}
    tiers = {node["node"]: rank[node["tier"]] for node in marts.rows("nodes")}
    assert len(marts.edges()) > 10
    graph = graphlib.TopologicalSorter()
    for source, target in marts.edges():
        assert max(tiers[source], 1) <= tiers[target]
        graph.add(target, source)
    graph.prepare()  # raises on a cycle


def test_outcome_metrics_do_not_hide_their_cause_from_each_other(marts, simulated):
    study = simulated(strength=0.0)
    frame, noise = study.frame, np.random.default_rng(1).normal
    frame["pass_rate"] = frame.feature_0 + noise(size=len(frame))
    frame["solved"] = frame.pass_rate + noise(size=len(frame))
    study.metrics = ["pass_rate", "solved"]
    study.fill(marts)
    marts.analyse()
    assert marts.edges() == {("feature_0", "pass_rate"), ("feature_0", "solved")}


def test_an_imported_measure_of_correctness_hides_no_cause_either(marts, simulated):
    study = simulated(strength=0.0)
    frame, noise = study.frame, np.random.default_rng(1).normal
    frame["solved"] = frame.feature_0 + noise(size=len(frame))
    frame["theirs"] = frame.solved + 0.5 * noise(size=len(frame))
    study.metrics = ["solved", "theirs"]
    study.fill(marts)
    marts.analyse()
    assert marts.edges() == {("feature_0", "solved"), ("feature_0", "theirs")}


def test_a_direction_that_the_data_cannot_give_has_half_the_confidence(marts, simulated):
    study = simulated(strength=0.0)
    study.frame["metric_1"] += 0.5 * study.frame.metric_0
    study.fill(marts)
    marts.analyse()
    edge = marts.row("edges")
    assert edge["confidence"] == pytest.approx(0.5, abs=0.1) and edge["link_confidence"] == 1


def test_rival_features_share_confidence_unless_one_stands_in_for_the_other(marts, simulated):
    study = simulated(strength=0.0, n_problems=100)
    frame, noise = study.frame, np.random.default_rng(1).normal
    for name, hidden, blur in (("rival", frame.feature_0, 0.5), ("alike", frame.feature_1, 0.2)):
        frame[f"{name}_a"], frame[f"{name}_b"] = hidden.to_numpy() + noise(0, blur, (2, 1200))
    frame["metric_0"] += 0.3 * frame.feature_0
    frame["metric_1"] += 0.3 * frame.feature_1
    study.features = ["rival_a", "rival_b", "alike_a", "alike_b"]
    study.fill(marts)
    marts.analyse()
    assert all(edge["confidence"] < 0.95 for edge in marts.rows("edges", "target = 'metric_0'"))
    assert marts.row("edges", "target = 'metric_1'")["confidence"] > 0.95
    assert marts.row("nodes", "node like 'alike%'")["stand_ins"] in ("alike_a", "alike_b")


def test_open_directions_are_those_that_equivalent_graphs_disagree_on():
    def colliders(graph):
        apart = ~(graph | graph.T | np.eye(5, dtype=bool))
        return graph[:, None, :] & graph[None, :, :] & apart[:, :, None]

    rng = np.random.default_rng(0)
    orders = [np.less.outer(ranks, ranks) for ranks in itertools.permutations(range(5))]
    for _ in range(200):
        graph = np.triu(rng.random((5, 5)) < 0.55, 1)
        rivals = [(graph | graph.T) & order for order in orders]
        alike = [each for each in rivals if (colliders(each) == colliders(graph)).all()]
        expected = graph & ~np.all(alike, axis=0)
        assert (open_directions(graph, ~np.eye(5, dtype=bool)) == expected).all()


def test_screening_drops_a_blend_of_two_causes(simulated):
    study = simulated(strength=0.0).truth.study
    values, noise = study.models[MODEL].values, np.random.default_rng(1).normal
    causes = values["feature_0"] + values["feature_1"]
    values["metric_0"] += causes
    values["feature_2"] = causes + noise(0, 0.5, len(causes))
    data = prepare(MODEL, study).data
    assert [data.nodes[i].name for i in screen_features(data)] == ["feature_0", "feature_1"]


def test_weight_is_the_standardised_coefficient_within_problems(marts, pairs):
    marts.fill(pairs, {"tone": ["plain", "kind"]}, ["score"])
    marts.analyse()
    columns = pd.DataFrame({"kind": (pairs.tone == "kind") * 1.0, "score": pairs.score})
    within = columns - columns.groupby(pairs.problem_id).transform("mean")
    edge = marts.row("edges")
    assert edge["weight"] == pytest.approx(within.kind.corr(within.score), abs=1e-4)
    assert edge["confidence"] == 1.0
    assert not marts.row("checks", "name = 'graph_features'")["passed"]


def test_unusable_columns_are_left_out_and_named(marts, simulated):
    study = simulated(n_problems=300)
    frame, rng = study.frame, np.random.default_rng(1)
    extra = {
        "a_wordier_twin": frame.feature_0 * 3 + rng.normal(0, 0.01, len(frame)),
        "constant": 0.1,
        "per_problem": frame.problem_id / 7,
        "never": np.nan,
        "seldom": frame.feature_1.where(rng.random(len(frame)) < 0.3),
        "template": (frame.formal == "yes") * 12.0,
    }
    study.frame = frame.assign(**extra)
    study.frame.loc[rng.random(len(frame)) < 0.03, "feature_2"] = np.nan
    study.features += extra
    study.fill(marts)
    marts.db.execute("delete from marts.prompt_features where prompt_id like '%77'")
    marts.analyse()
    assert f1(marts.edges(), study.truth.edges) >= 0.95
    assert not {node["node"] for node in marts.rows("nodes")} & set(extra)
    detail = marts.row("checks", "name = 'graph'")["detail"]
    assert "a_wordier_twin (of feature_0)" in detail
    assert all(name in detail for name in extra)


def test_scores_match_a_plain_regression():
    data = prepare(MODEL, simulate(np.random.default_rng(0)).study).data
    target = len(data.nodes) - 1
    finder = ParentFinder(data, target)
    family = finder.best(node_set(range(target)))
    parents = members(family.parents)
    _, [noise], *_ = np.linalg.lstsq(data.columns[:, parents], data.columns[:, target])
    expected = -data.degrees_of_freedom * np.log(noise) - data.threshold * len(parents)
    assert family.score == pytest.approx(expected, rel=1e-4)


def test_clustered_statistic_matches_a_plain_score_test_on_a_resample():
    rng = np.random.default_rng(0)
    data = prepare(MODEL, simulate(rng, n_problems=50).study).data
    draws = rng.integers(50, size=50)
    resample = replace(data, problem_weights=np.bincount(draws, minlength=50) * 1.0)
    rows = data.columns.reshape(50, 12, -1)[draws].reshape(600, -1)
    others, pair = rows[:, [1, 14]], rows[:, [13, -1]]
    left = pair - others @ np.linalg.lstsq(others, pair)[0]
    scores = left.prod(axis=1).reshape(50, 12).sum(axis=1)
    drawn = resample.drawn()
    assert len(drawn.problems) == len(set(draws)) < 50
    for each in (resample, drawn):
        assert each.moments == pytest.approx(rows.T @ rows, abs=1e-5)
        statistic = each.clustered_statistics(len(data.nodes) - 1, [13], [1, 14])[0]
        assert statistic == pytest.approx(scores.sum() ** 2 / (scores**2).sum(), rel=1e-3)


def test_search_repairs_a_backwards_order():
    truth = simulate(np.random.default_rng(0), n_problems=300)
    data = prepare(MODEL, truth.study).data
    backwards = data.tier("feature")[::-1]
    search = OrderSearch(data, backwards)

    def wrong_edges(order):
        return {
            (data.nodes[i].name, data.nodes[j].name) for i, j in np.argwhere(search.edges(order))
        } - truth.edges

    assert wrong_edges(backwards)
    assert not wrong_edges(search.refine(backwards))
