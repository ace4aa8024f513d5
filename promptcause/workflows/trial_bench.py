"""Grading and measuring trials by the study's own stages and dbt models.

Those work on `raw.prompts` and `raw.samples`. So they get a throwaway copy of the warehouse, in
which the trials are the whole study, and no trial can ever reach an effect.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import duckdb

from ingest.experiment.trial_plan import FIRST_SAMPLE, Order, Trial, TrialPlan
from ingest.extraction.stage import extract_missing, extraction_id
from ingest.grading.stage import Grader
from ingest.imports.loading import Imported
from ingest.inputs import Inputs
from ingest.measuring.contexts import Contexts
from ingest.measuring.stage import measure_missing
from ingest.parsing.stage import parse_missing
from ingest.pools import Pools
from ingest.problems.problem import Problem
from ingest.snapshot import write_snapshot
from ingest.study.loading import Study
from warehouse.dbt import build_models, project_files
from warehouse.draft import Draft, WorkingCopy
from warehouse.keys import key_of, key_of_files
from warehouse.own_models import PACKAGE, own_model_files
from warehouse.progress import Progress
from warehouse.schema import identifier
from warehouse.tables import insert, transaction

_METRIC_MODELS = ("+observations", "programs", "test_outcomes", "dictionary")
_OWN_MODELS = (f"+package:{PACKAGE}", "+prompt_features")
_PROGRAMS = """
    select prompt_id, model, sample - ? as sample, response, code, passed, outcomes, ungraded_reason
    from marts.programs
    left join (
        select program_id, list(outcome order by test_index) as outcomes
        from marts.test_outcomes group by program_id
    ) using (program_id)
    order by sample
"""
_CONFIRMED = """
    select distinct n_samples, model, problem_id, levels from raw.trials
    where purpose = 'confirmation' order by all
"""


class Bench:
    def __init__(
        self,
        study: Study,
        problems: Mapping[str, Problem],
        draft: Draft,
        pools: Pools,
        progress: Progress,
        run_id: str,
    ) -> None:
        self._study, self._problems = study, problems
        self._draft, self._pools, self._progress = draft, pools, progress
        self.run_id = run_id

    def gradable(self, problem_ids: Iterable[str]) -> set[str]:
        """Grade these problems' references, and return those that a model may be paid for."""
        grader = self._grader(problem_ids)
        grader.grade_references(self._draft.db, self._progress)
        return {key for key, each in grader.standings(self._draft.db).items() if each.is_usable}

    def store(self, order: Order, plan: TrialPlan) -> dict[Trial, str]:
        """Measure the answered trials that are not stored yet, and return the ids of them all."""
        ids = self._ids(order, plan, list(filter(plan.is_answered, order.trials)))
        stored = {
            key for (key,) in self._draft.db.sql("select trial_id from raw.trials").fetchall()
        }
        if new := [trial for trial, key in ids.items() if key not in stored]:
            with self._draft.throwaway_copy() as copy:
                self._measure(copy, plan, new)
                metrics = _read_metrics(copy.db)
                programs = _read_programs(copy.db, FIRST_SAMPLE[order.purpose])
            rows = [
                {
                    **(prompt := plan.prompt_for(trial))._asdict(),
                    "trial_id": ids[trial],
                    "run_id": self.run_id,
                    "purpose": order.purpose,
                    "model": trial.model,
                    "levels": dict(sorted(trial.levels)) if trial.text is None else None,
                    "n_samples": order.n_samples,
                    "metrics": metrics.get((prompt.prompt_id, trial.model), {}),
                    "programs": programs[prompt.prompt_id, trial.model],
                }
                for trial in new
            ]
            insert(self._draft.db, "raw.trials", rows)
        return ids

    def review_confirmations(self) -> None:
        """Keep those whose replies the study would still ask for. This asks no model.

        If tests or metrics have changed since, the same replies are measured again.
        """
        coders = {coder.name for coder in self._study.settings.models}
        known = {(factor.name, level) for factor in self._study.factors for level in factor.levels}
        by_size = defaultdict(list)
        for n_samples, model, problem_id, levels in self._draft.db.sql(_CONFIRMED).fetchall():
            if model in coders and problem_id in self._problems and levels.items() <= known:
                by_size[n_samples].append(Trial(model, problem_id, frozenset(levels.items())))
        current: list[str] = []
        for n_samples, trials in by_size.items():
            gradable = self.gradable(trial.problem_id for trial in trials)
            trials = [trial for trial in trials if trial.problem_id in gradable]
            order = Order(self._study, self._problems, "confirmation", n_samples, trials)
            current += self.store(order, TrialPlan(order, self._draft.db)).values()
        with transaction(db := self._draft.db):
            db.execute("delete from raw.current_trials")
            insert(db, "raw.current_trials", [{"trial_id": key} for key in current])

    def _grader(self, problem_ids: Iterable[str]) -> Grader:
        problems = {key: self._problems[key] for key in problem_ids}
        return Grader(self._study.settings.grading, problems, self._pools.grading)

    def _ids(self, order: Order, plan: TrialPlan, trials: Sequence[Trial]) -> dict[Trial, str]:
        folder = self._study.folder
        definitions = key_of_files([*project_files(), *own_model_files(folder)], folder)
        contexts = Contexts(self._study.settings.metrics)
        standings = self._grader(trial.problem_id for trial in trials).standings(self._draft.db)
        return {
            trial: key_of(
                (order.purpose, order.n_samples, trial.model, trial.text is None),
                plan.prompt_for(trial).prompt_id,
                [(sample.reply_id, sample.cost_usd) for sample in plan.samples_for(trial)],
                extraction_id(self._problems[trial.problem_id], ""),
                standings[trial.problem_id].grading_context,
                contexts.of(self._problems[trial.problem_id]),
                definitions,
            )
            for trial in trials
        }

    def _measure(self, copy: WorkingCopy, plan: TrialPlan, trials: Sequence[Trial]) -> None:
        db, workers, progress = copy.db, self._pools.workers, self._progress
        problems = {trial.problem_id: self._problems[trial.problem_id] for trial in trials}
        samples = {each.program_id: each for trial in trials for each in plan.samples_for(trial)}
        inputs, grader = Inputs(self._study, problems, Imported()), self._grader(problems)
        standings = grader.standings(db)
        write_snapshot(db, inputs, standings, [], samples.values(), may_be_ungraded=False)
        extract_missing(db, problems, workers, progress)
        grader.grade_programs(db, progress)
        measure_missing(db, problems, self._study.settings.metrics, workers, progress)
        # A study's own metric may rest on any model. Ours need no feature, and so no parser.
        if has_own_models := bool(own_model_files(self._study.folder)):
            parse_missing(db, workers, progress)
        with progress.stage("Computing metrics", 1) as advance:
            build_models(copy, _METRIC_MODELS + _OWN_MODELS * has_own_models)
            advance()


def _read_metrics(db: duckdb.DuckDBPyConnection) -> dict[tuple[str, str], dict[str, float | None]]:
    query = "select name from marts.dictionary where kind = 'metric' order by rowid"
    names = [name for (name,) in db.sql(query).fetchall()]
    columns = ", ".join(map(identifier, names))
    rows = db.sql(f"select prompt_id, model, {columns} from marts.observations").fetchall()
    return {(key, model): dict(zip(names, rest, strict=True)) for key, model, *rest in rows}


def _read_programs(
    db: duckdb.DuckDBPyConnection, first_sample: int
) -> defaultdict[tuple[str, str], list[dict[str, Any]]]:
    programs = defaultdict(list)
    for row in db.sql(_PROGRAMS, params=[first_sample]).to_arrow_table().to_pylist():
        programs[row.pop("prompt_id"), row.pop("model")].append(row)
    return programs
