"""Conducting some trials as the study's writer: ask the models, measure, and publish."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import duckdb

from ingest.experiment.collection import collect
from ingest.experiment.ledger import Ledger
from ingest.experiment.trial_plan import Order, Trial, TrialPlan
from ingest.inputs import load_inputs
from ingest.pools import Pools
from ingest.problems.problem import Problem
from ingest.study.loading import STUDY_FILE, Study
from promptcause.workflows.freshness import is_up_to_date, key_of_inputs, mark_up_to_date
from promptcause.workflows.run_record import record_run
from promptcause.workflows.trial_bench import Bench
from promptcause.workflows.trial_costs import DownloadNeededError, preview
from warehouse.dbt import build_models
from warehouse.draft import STATUS_FILE, Draft
from warehouse.errors import UserError
from warehouse.progress import Progress

_TRIAL_MODELS = ("trials", "trial_programs", "confirmations", "runs")
# Unfinished work gives no result, or it could be stopped at a lucky moment. But one prompt that a
# server always rejects must not hold back the rest.
_NEARLY_ALL = 0.95


def load_problems_to_try(study: Study) -> Mapping[str, Problem]:
    """Imports can take long to read, and a trial has no use for them."""
    if not study.settings.models:
        raise UserError(
            "this study only imports results, so it has no model to run a wording on.",
            where=study.folder / STUDY_FILE,
            fix="add [problems] and [[models]], and run the study.",
        )
    settings = study.settings.model_copy(update={"imports": []})
    return load_inputs(replace(study, settings=settings)).problems


def conduct(
    order: Order,
    *,
    may_download: bool,
    record: Callable[[Bench, duckdb.DuckDBPyConnection], None] = lambda bench, db: None,
    derive: Callable[[duckdb.DuckDBPyConnection], None] = lambda db: None,
) -> dict[Trial, str]:
    """Return each trial's id in `marts.trials`. Hold `writer_lock` while calling it.

    Once the trials are stored, `record` may add raw rows. `derive` builds on the marts, just before
    they are published.
    """
    study = order.study
    expected = preview(order)
    if expected.downloads and not may_download:
        raise DownloadNeededError(expected.downloads)
    inputs_key, progress = key_of_inputs(study), Progress(study.folder / STATUS_FILE)
    if expected.usd:
        progress.say(f"Sending {expected.calls:,} requests, for about ${expected.usd:.4f}.")
    problem_ids = list(dict.fromkeys(trial.problem_id for trial in order.trials))

    def finish() -> None:
        build_models(draft, _TRIAL_MODELS)
        derive(draft.db)
        if next(stays_up_to_date, False):
            mark_up_to_date(draft.db, inputs_key)
            draft.seal()

    problems = [order.problems[key] for key in problem_ids]
    with Pools(study.settings, problems) as pools:
        pools.grading.start(problems)
        # Only the first attempt counts: a second means that someone else has changed the file.
        stays_up_to_date = iter([is_up_to_date(study, inputs_key)])
        with Draft(study.folder) as draft:
            run_id = record_run(draft.db, study)
            bench = Bench(study, order.problems, draft, pools, progress, run_id)
            gradable = bench.gradable(problem_ids)
            order = order._replace(trials=[t for t in order.trials if t.problem_id in gradable])
            plan = TrialPlan(order, draft.db)
            ledger = Ledger(draft.db, bench.run_id, study.settings.budget.max_usd, plan.replies)
            shortfall = collect(plan, list(plan.slots), order.coders, ledger, progress)
            plan.save(draft.db)
            if sum(map(plan.is_answered, order.trials)) >= _NEARLY_ALL * len(order.trials):
                ids = bench.store(order, plan)
                record(bench, draft.db)
            pools.close()
            draft.publish(finish)
    if shortfall:
        raise shortfall
    return ids
