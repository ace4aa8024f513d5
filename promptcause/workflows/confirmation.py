"""`promptcause optimize --confirm`: the three arms, measured afresh on the held-out problems."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from analysis.study import MIN_PROBLEMS
from ingest.experiment.plan import Plan
from ingest.experiment.trial_plan import Order, Trial
from ingest.problems.problem import Problem
from ingest.study.loading import STUDY_FILE, Study, load_study
from promptcause.workflows.optimize import compare_arms, open_adviser, optimize
from promptcause.workflows.recommendations import Recommendation, write_recommendations
from promptcause.workflows.trial_bench import Bench
from promptcause.workflows.trial_costs import Preview, preview
from promptcause.workflows.trial_writer import conduct, load_problems_to_try
from warehouse.errors import UserError
from warehouse.locks import writer_lock
from warehouse.reading import find_warehouse, read
from warehouse.tables import insert


def preview_confirmation(
    target: Path, metric: str, *, model: str | None = None, guards: Sequence[str] = ()
) -> Preview:
    return preview(_order(load_study(target), metric, model, guards))


def confirm(
    target: Path,
    metric: str,
    *,
    model: str | None = None,
    guards: Sequence[str] = (),
    may_download: bool = False,
) -> list[Recommendation]:
    study = load_study(target)
    with writer_lock(study.folder):
        order = _order(study, metric, model, guards)

        def record(bench: Bench, db: duckdb.DuckDBPyConnection) -> None:
            goal = {"run_id": bench.run_id, "metric": metric, "guards": list(dict.fromkeys(guards))}
            insert(db, "raw.confirmations", [goal | {"model": c.name} for c in order.coders])
            bench.review_confirmations()

        conduct(order, may_download=may_download, record=record, derive=write_recommendations)
    return optimize(study.folder, metric, model=model, guards=guards)


def _order(study: Study, metric: str, model: str | None, guards: Sequence[str]) -> Order:
    problems = load_problems_to_try(study)
    coders = {coder.name for coder in study.settings.models}
    with read(find_warehouse(study.folder)) as db:
        adviser = open_adviser(db, study.folder)
        comparisons = compare_arms(adviser, metric, model, guards)
        _refuse_changed_study(db, study, problems)
    comparisons = [each for each in comparisons if each.is_randomised and each.model in coders]
    if not comparisons:
        raise UserError(
            f"the results for `{metric}` were imported, so promptcause cannot make more of them.",
            where="--confirm",
            fix="leave out --confirm, or name one of the study's own [[models]] and metrics.",
        )
    held_out = [key for key in adviser.held_out if key in problems and problems[key].tests]
    if len(held_out) < MIN_PROBLEMS:
        raise UserError(
            f"only {len(held_out)} problems are held out, and it takes {MIN_PROBLEMS} to tell a "
            "real change from luck. Nothing was spent.",
            where="--confirm",
            fix=f"run the study on at least {2 * MIN_PROBLEMS} problems.",
        )
    trials = [
        Trial(each.model, key, frozenset(arm.levels.items()))
        for key in held_out
        for each in comparisons
        for arm in (each.original, *each.rivals)
    ]
    return Order(study, problems, "confirmation", study.settings.design.samples, trials)


def _refuse_changed_study(
    db: duckdb.DuckDBPyConnection, study: Study, problems: Mapping[str, Problem]
) -> None:
    """The arms were chosen for the last run's models and wordings. A new cap changes neither."""
    query = """
        select distinct problem_id, program_id, reply_id
        from raw.samples join raw.prompts using (prompt_id) where reply_id is not null
    """
    analysed = set(db.sql(query).fetchall())
    plan = Plan(
        study, [problems[key] for key in problems.keys() & {row[0] for row in analysed}], db
    )
    samples = plan.samples(plan.prompts(plan.slots))
    if analysed - {(each.prompt.problem_id, each.program_id, each.reply_id) for each in samples}:
        raise UserError(
            "the study's models, wordings or problems have changed since its last run.",
            where=study.folder / STUDY_FILE,
            fix="run `promptcause run` first, so that what is confirmed is what was chosen.",
        )
