"""The analysis stage: read the marts, estimate, write the results."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import duckdb

from analysis import checks, findings, marts, results
from analysis.balance import check_balance
from analysis.effects import Effect, estimate_effects
from analysis.graph.learn import Discovery, Edge, learn_graph
from analysis.graph.prepare import Prepared, prepare
from analysis.study import Check, Study
from warehouse import keys
from warehouse.progress import Progress


def analyse(
    db: duckdb.DuckDBPyConnection, progress: Progress, *, discovery: Discovery, seed: int
) -> None:
    """Bring the tables in `results` up to date with the marts."""
    settings = (keys.key_of_files(Path(__file__).parent.rglob("*.py")), discovery, seed)
    graph_inputs = (settings, keys.key_of_tables(db, marts.STUDY_TABLES))
    all_inputs = (graph_inputs, keys.key_of_tables(db, marts.COVERAGE_TABLES))
    if keys.is_current(db, "analysis", _key(db, all_inputs, results.TABLES)):
        return

    study = marts.read_study(db)
    prepared = {model: prepare(model, study) for model in study.models}
    if not keys.is_current(db, "graph", _key(db, graph_inputs, results.GRAPH_TABLES)):
        results.write_graphs(db, _learn_graphs(prepared, progress, discovery, seed))
        keys.mark_current(db, "graph", _key(db, graph_inputs, results.GRAPH_TABLES))
    _report(db, study, estimate_effects(study), prepared)
    keys.mark_current(db, "analysis", _key(db, all_inputs, results.TABLES))


def _key(db: duckdb.DuckDBPyConnection, inputs: object, outputs: Iterable[str]) -> str:
    """Return a key that covers the outputs too, so that a dropped or edited table is rebuilt."""
    return keys.key_of(inputs, keys.key_of_tables(db, results.existing(db, outputs)))


def _learn_graphs(
    prepared: Mapping[str, Prepared], progress: Progress, discovery: Discovery, seed: int
) -> dict[str, list[Edge]]:
    learnable = {model: each.data for model, each in prepared.items() if each.data}
    graphs = {}
    with progress.stage("Learning graphs", len(learnable)) as advance:
        for model, data in learnable.items():
            graphs[model] = learn_graph(data, discovery, seed)
            advance(note=model)
    return graphs


def _report(
    db: duckdb.DuckDBPyConnection,
    study: Study,
    effects: Sequence[Effect],
    prepared: Mapping[str, Prepared],
) -> None:
    all_checks: list[Check] = [
        *checks.check_references(marts.read_problem_statuses(db)),
        *checks.check_rephrasings(marts.read_rephrasings(db)),
        *checks.check_size(study),
    ]
    samples = marts.read_samples(db)
    sentences = {}
    for model, rows in study.models.items():
        own_effects = [effect for effect in effects if effect.model == model]
        own_checks = [
            *checks.check_replies(model, samples),
            *check_balance(model, study),
            *checks.check_effects(model, own_effects),
            *prepared[model].checks,
        ]
        all_checks += own_checks
        sentences[model] = findings.describe(rows, own_effects, own_checks)
    results.write_effects(db, effects)
    results.write_checks(db, all_checks)
    results.write_findings(db, sentences)
