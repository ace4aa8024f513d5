"""Run it: one wording of one problem, sent to the study's models beside the original."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import duckdb

from ingest.experiment.trial_plan import Order, Trial
from ingest.study.factors import REPHRASED
from ingest.study.loading import Study, load_study
from ingest.study.model_settings import Model, Prices
from promptcause.workflows.names import require_known
from promptcause.workflows.trial_costs import Preview, preview
from promptcause.workflows.trial_writer import conduct, load_problems_to_try
from warehouse.errors import UserError
from warehouse.locks import writer_lock
from warehouse.reading import find_warehouse, read

_LIVE_PRICE_PER_BATCH_PRICE = 2  # At both OpenAI and Azure.

AnyModel = TypeVar("AnyModel", bound=Model)


class Change(NamedTuple):
    """It rests on one problem and a few samples, so it has no interval."""

    model: str
    metric: str
    original: float | None
    outcome: float | None
    change: float | None


class Program(NamedTuple):
    model: str
    arm: str
    sample: int
    prompt: str
    response: str | None
    code: str | None
    passed: bool | None
    outcomes: list[str] | None
    ungraded_reason: str | None


class TrialResult(NamedTuple):
    changes: list[Change]
    programs: list[Program]


def preview_trial(
    target: Path,
    problem_id: str,
    *,
    prompt: str | None = None,
    levels: Mapping[str, str] | None = None,
    model: str | None = None,
) -> Preview:
    return preview(_order(target, problem_id, prompt, levels, model))


def run_trial(
    target: Path,
    problem_id: str,
    *,
    prompt: str | None = None,
    levels: Mapping[str, str] | None = None,
    model: str | None = None,
    may_download: bool = False,
) -> TrialResult:
    """The original is run afresh too. If it was picked for failing, any wording would beat it."""
    order = _order(target, problem_id, prompt, levels, model)
    with writer_lock(order.study.folder):
        ids = conduct(order, may_download=may_download)
    if not ids:
        raise _ungradable(problem_id, "its reference fails its tests")
    result = TrialResult([], [])
    with read(find_warehouse(order.study.folder)) as db:
        for original, tried in zip(order.trials[::2], order.trials[1::2], strict=True):
            result.changes.extend(_changes(db, tried.model, ids[original], ids[tried]))
            result.programs.extend(_programs(db, "original", ids[original]))
            result.programs.extend(_programs(db, "trial", ids[tried]))
    return result


def _order(
    target: Path,
    problem_id: str,
    prompt: str | None,
    levels: Mapping[str, str] | None,
    model: str | None,
) -> Order:
    study = _without_batches(load_study(target))
    find_warehouse(study.folder)
    problems = load_problems_to_try(study)
    require_known(problem_id, problems, "problem", where="the problem to run")
    if not problems[problem_id].tests:
        raise _ungradable(problem_id, "it has no tests")
    names = [coder.name for coder in study.settings.models]
    if model is not None:
        require_known(model, names, "runnable model", where="the model to run")
    if (prompt is None) == (levels is None) or not (prompt is None or prompt.strip()):
        raise UserError(
            "there is no one wording to run.",
            where="the wording to run",
            fix="give either a prompt that is not empty, or some levels.",
        )
    # JSON can hold half a character; a request cannot.
    wording = _checked(study, levels or {}), prompt and prompt.encode(errors="replace").decode()
    trials = [
        trial
        for name in ([model] if model else names)
        for trial in (Trial(name, problem_id), Trial(name, problem_id, *wording))
    ]
    return Order(study, problems, "trial", study.settings.design.samples, trials)


def _checked(study: Study, levels: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    factors, where = {factor.name: factor for factor in study.factors}, "the levels to run"
    for name, level in levels.items():
        require_known(name, factors, "runnable factor", where=where)
        require_known(level, factors[name].levels, f"`{name}` level", where=where)
    chosen = {name: level for name, level in levels.items() if level != factors[name].reference}
    has_intention = any(factors[name].kind == "intention" for name in chosen)
    if has_intention and REPHRASED in levels and not chosen.pop(REPHRASED, None):
        raise UserError(
            "an intention is an instruction to the rephraser, so it cannot go without rephrasing.",
            where=where,
            fix=f"leave out `{REPHRASED}`.",
        )
    return frozenset(chosen.items())


def _without_batches(study: Study) -> Study:
    """Someone is waiting for the answer, and a batch can take a day."""

    def live(model: AnyModel) -> AnyModel:
        if not model.batch:
            return model
        prices = model.usd_per_million and Prices(
            **{name: _LIVE_PRICE_PER_BATCH_PRICE * usd for name, usd in model.usd_per_million}
        )
        return model.model_copy(update={"batch": False, "usd_per_million": prices})

    rephraser, coders = study.settings.rephraser, study.settings.models
    update = {"rephraser": rephraser and live(rephraser), "models": list(map(live, coders))}
    return replace(study, settings=study.settings.model_copy(update=update))


def _changes(
    db: duckdb.DuckDBPyConnection, model: str, original_id: str, trial_id: str
) -> list[Change]:
    query = "select metrics, missing_reason from marts.trials where trial_id = ?"
    [(before, _)] = db.execute(query, [original_id]).fetchall()
    [(after, reason)] = db.execute(query, [trial_id]).fetchall()
    if reason:
        raise UserError(
            f"the rephraser gave no prompt to run: {reason}.",
            where="the levels to run",
            fix="try another problem or other levels. If it was `truncated`, raise the "
            "rephraser's `max_tokens`.",
        )
    return [
        Change(model, name, old, new, None if old is None or new is None else new - old)
        for name, old in before.items()
        if ((new := after.get(name)), old) != (None, None)
    ]


def _programs(db: duckdb.DuckDBPyConnection, arm: str, trial_id: str) -> list[Program]:
    query = f"""
        select {", ".join(Program._fields)}
        from (select *, ? as arm from marts.trials) join marts.trial_programs using (trial_id)
        where trial_id = ? order by sample
    """
    return [Program(*row) for row in db.execute(query, [arm, trial_id]).fetchall()]


def _ungradable(problem_id: str, why: str) -> UserError:
    return UserError(
        f"`{problem_id}` cannot be graded, because {why}. No model was asked.",
        where="the problem to run",
        fix="choose a problem whose status in marts.problems is `ok` or `no_reference`.",
    )
