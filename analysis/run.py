"""The analysis stage: read the marts, estimate, write the results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path

import duckdb

from analysis import checks, findings, marts, results
from analysis.balance import check_balance
from analysis.baselines import baseline_finder
from analysis.cores import in_processes, in_threads, one_thread_for_algebra
from analysis.differences import compare_models
from analysis.effects import Effect, estimate_effects
from analysis.feature_effects import FeatureEffect, estimate_feature_effects
from analysis.graph import tables as graph_tables
from analysis.graph.learn import Discovery, Graph, learn_graph
from analysis.graph.prepare import Prepared, prepare
from analysis.graph.rules import NO_RULES, EdgeRules
from analysis.graph_fit import GraphFit, measure_fit
from analysis.mediation import explain_findings
from analysis.narration import Narrator
from analysis.requested import read_rephrasings, read_samples
from analysis.sampling_noise import read_sampling_variances
from analysis.study import Check, Study
from analysis.subgroups import estimate_subgroups
from analysis.whatif import tables as whatif_tables
from analysis.whatif.stage import store_whatif
from warehouse import keys
from warehouse.feature_sql import computable_features
from warehouse.progress import Progress
from warehouse.schema import tables_in

# They are most of a warehouse, and no estimate reads them.
_WITHOUT_TEXTS = """(
    select columns(lambda name: name not in ('response', 'code', 'request')) from marts.programs
)"""


def analyse(
    db: duckdb.DuckDBPyConnection,
    progress: Progress,
    *,
    discovery: Discovery,
    seed: int,
    rules: EdgeRules = NO_RULES,
) -> None:
    """Bring the tables in `results` up to date with the marts."""
    code = keys.key_of_files(Path(__file__).parent.rglob("*.py"))
    settings = (code, discovery, seed, astuple(rules))
    graph_inputs = (settings, keys.key_of_tables(db, marts.GRAPH_TABLES))
    others = [_WITHOUT_TEXTS if each == "marts.programs" else each for each in marts.OTHER_TABLES]
    all_inputs = (graph_inputs, keys.key_of_tables(db, others), computable_features(db))
    outputs = (*results.TABLES, *graph_tables.TABLES, *whatif_tables.TABLES)
    if keys.is_current(db, "analysis", _key(db, all_inputs, outputs)):
        return

    with one_thread_for_algebra():
        with progress.step("Estimating effects"):
            study = marts.read_study(db)
            study = replace(study, sampling_variances=dict(read_sampling_variances(db, study)))
            effects = estimate_effects(study)
            prepared = {model: prepare(model, study, rules) for model in study.models}
        if not keys.is_current(db, "graph", _key(db, graph_inputs, graph_tables.TABLES)):
            graph_tables.write(db, _learn_graphs(prepared, progress, discovery, seed))
            keys.mark_current(db, "graph", _key(db, graph_inputs, graph_tables.TABLES))
        slopes = _weigh_graphs(db, study, prepared, effects, progress, seed)
        with progress.step("Writing findings"):
            _report(db, study, prepared, effects, slopes)
        with progress.step("Preparing what-ifs"):
            store_whatif(db, study, prepared, effects, slopes, seed)
    keys.mark_current(db, "analysis", _key(db, all_inputs, outputs))


def _key(db: duckdb.DuckDBPyConnection, inputs: object, outputs: Iterable[str]) -> str:
    """Return a key that covers the outputs too, so that a dropped or edited table is rebuilt."""
    existing = set(outputs) & set(tables_in(db, "results"))
    return keys.key_of(inputs, keys.key_of_tables(db, existing))


def _learn_graphs(
    prepared: Mapping[str, Prepared], progress: Progress, discovery: Discovery, seed: int
) -> dict[str, Graph]:
    learnable = {model: each.data for model, each in prepared.items() if each.data}
    graphs = {}
    with progress.stage("Learning graphs", len(learnable)) as advance, in_processes() as spread:
        found = in_threads(
            lambda data: learn_graph(data, discovery, seed, spread), learnable.values()
        )
        for model, graph in zip(learnable, found, strict=True):
            graphs[model] = graph
            advance(note=model)
    return graphs


def _weigh_graphs(
    db: duckdb.DuckDBPyConnection,
    study: Study,
    prepared: Mapping[str, Prepared],
    effects: Sequence[Effect],
    progress: Progress,
    seed: int,
) -> list[FeatureEffect]:
    """Write what each graph's features do and how well they predict, and return the former."""
    learned = {model: each.data for model, each in prepared.items() if each.data}
    edges = {model: graph_tables.read_edges(db, model) for model in learned}

    def weigh(model: str) -> tuple[list[FeatureEffect], list[GraphFit]]:
        drawn = {name for edge in edges[model] for name in edge}
        features = [feature.name for feature in study.features if feature.name in drawn]
        found = estimate_feature_effects(model, study, learned[model], edges[model], effects, seed)
        return list(found), list(measure_fit(model, study, features, seed))

    slopes: list[FeatureEffect] = []
    fits: list[GraphFit] = []
    with progress.stage("Weighing features", len(learned)) as advance:
        for model, (its_slopes, its_fits) in zip(learned, in_threads(weigh, learned), strict=True):
            slopes += its_slopes
            fits += its_fits
            advance(note=model)
    results.write_feature_effects(db, slopes)
    results.write_graph_fit(db, fits)
    return slopes


def _report(
    db: duckdb.DuckDBPyConnection,
    study: Study,
    prepared: Mapping[str, Prepared],
    effects: Sequence[Effect],
    slopes: Sequence[FeatureEffect],
) -> None:
    subgroups, differences = estimate_subgroups(study, effects), compare_models(study, effects)
    all_checks: list[Check] = [
        *checks.check_references(marts.read_problem_statuses(db)),
        *checks.check_rephrasings(read_rephrasings(db)),
        *checks.check_size(study),
    ]
    samples = read_samples(db)
    explanations, sentences, baseline = {}, {}, baseline_finder(db, study.metrics)
    for model, rows in study.models.items():
        own_effects = [effect for effect in effects if effect.model == model]
        own_slopes = [slope for slope in slopes if slope.model == model]
        explanations[model] = explain_findings(model, study, own_effects, own_slopes)
        own_checks = [
            *checks.check_replies(model, samples),
            *check_balance(model, study),
            *checks.check_lengths(model, study),
            *checks.check_effects(model, own_effects),
            *prepared[model].checks,
            *checks.check_explanations(model, explanations[model].values()),
            checks.check_difficulty(model, study),
        ]
        all_checks += own_checks
        narrator = Narrator(explanations[model], subgroups, differences)
        relevant = [check for check in all_checks if check.model in (model, None)]
        sentences[model] = findings.describe(
            rows, own_effects, relevant, narrator.explain, baseline
        )
    results.write_effects(db, effects)
    results.write_explanations(db, explanations)
    results.write_subgroups(db, subgroups)
    results.write_differences(db, differences)
    results.write_checks(db, all_checks)
    results.write_findings(db, sentences)
