"""The benchmarks in small, with bounds that allow for the error of so few studies."""

import numpy as np
import pytest

from analysis.simulation import MODEL, simulate
from benchmarks import calibration, graph_recovery, placebo
from tests.support.studies import SHARED, needs_shared


def shares(studies):
    return {name: share for name, (share, _, _) in calibration.summarise(studies).items()}


def test_intervals_for_intentions_cover_the_truth():
    covered = shares(calibration.intentions(range(100), 40))
    assert 0.93 < covered["covered, continuous"] < 0.97
    assert 0.93 < covered["covered, yes/no at 50%"] < 0.97


def test_null_studies_seldom_report_anything():
    assert max(shares(calibration.null(range(100), 40)).values()) <= 0.07


def test_features_and_mediators_are_found_and_covered():
    found = shares(calibration.features(range(4), 300))
    assert found["strongest mediator is in the top two"] >= 0.9
    assert found["covered, features"] >= 0.88 and 0.9 <= found["covered, mediators"] < 1


def test_a_curved_graph_is_recovered_among_hundreds_of_proxies():
    simulation = simulate(np.random.default_rng(0), **graph_recovery.SCENARIOS["curved"])
    assert graph_recovery.f1(graph_recovery.ours(simulation.study, "search"), simulation) >= 0.9


@needs_shared
def test_a_placebo_on_taskeval_seldom_gives_a_finding():
    found = shares(placebo.placebos(SHARED / "data" / "studies" / "taskeval.parquet", range(50)))
    assert max(found.values()) <= 0.1


def test_the_simulators_truth_is_what_a_huge_study_shows():
    settings = {"curved": True, "saturation": 0.3, "interaction": 1.0, "base_rates": (0.3,)}
    simulation = simulate(np.random.default_rng(0), n_problems=20_000, n_features=3, **settings)
    rows = simulation.study.models[MODEL]
    for metric, tolerance in (("metric_0", 0.05), ("metric_2", 0.006)):
        values = rows.values[metric].reshape(-1, 12)[:, 2:]
        changes = (values - values.mean(axis=1, keepdims=True)).ravel() * 10 / 9
        for level in simulation.study.levels[1:]:
            levels = rows.factors[level.factor][rows.is_combination]
            seen = changes[levels == level.name].mean() - changes[levels == "none"].mean()
            assert seen == pytest.approx(simulation.effects[level.node, metric], abs=tolerance)
    assert rows.values["metric_2"][rows.is_combination].mean() == pytest.approx(0.3, abs=0.02)
