"""`promptcause run`: bring a study's warehouse up to date."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ingest.experiment.collection import collect
from ingest.experiment.ledger import Ledger
from ingest.experiment.live import Listener
from ingest.experiment.plan import Plan
from ingest.extraction.stage import extract_missing
from ingest.grading.pool import Pool
from ingest.grading.stage import Grader, Standing
from ingest.inputs import Inputs, load_inputs
from ingest.measuring.stage import measure_missing
from ingest.parsing.stage import parse_missing
from ingest.pools import Pools
from ingest.rows import Prompt, Sample
from ingest.snapshot import write_snapshot
from ingest.study.loading import load_study
from ingest.study.model_settings import Coder
from ingest.study.settings import Grading
from promptcause.workflows.edge_rules import edge_rules
from promptcause.workflows.freshness import is_up_to_date, key_of_inputs
from promptcause.workflows.overlap import Overlap
from promptcause.workflows.publishing import publish
from promptcause.workflows.run_record import record_run
from promptcause.workflows.stages import STAGES
from promptcause.workflows.trial_bench import Bench
from warehouse.draft import STATUS_FILE, Draft
from warehouse.errors import ExplainedError, UserError
from warehouse.keys import key_of
from warehouse.locks import writer_lock
from warehouse.progress import Progress
from warehouse.spool import Spool

Ask = Callable[
    [Plan, list[str], Sequence[Coder], Ledger, Progress, Listener | None], ExplainedError | None
]


def run_study(
    target: Path,
    *,
    until: str = STAGES[-1],
    pilot: int | None = None,
    pool_of: Callable[[Grading], Pool] = Pool,
    ask: Ask = collect,
) -> ExplainedError | None:
    """Do what is missing, and publish.

    A run that could not get every reply still analyses those that it has. It returns the reason.
    """
    study = load_study(target)
    stages = STAGES[: STAGES.index(until) + 1]
    with (
        writer_lock(study.folder),
        Progress(study.folder / STATUS_FILE) as progress,
        ExitStack() as stack,
    ):
        with progress.step("Looking for changes"):
            inputs_key = key_of_inputs(study)
            is_done = is_up_to_date(study, inputs_key)
        if is_done:
            progress.say("Nothing to do: the warehouse is up to date.")
            return None
        with progress.step("Reading the inputs"):
            inputs = load_inputs(study)
            rules = edge_rules(inputs)  # A wrong rule must stop the run before anything is spent.
        for note in inputs.imported.notes:
            progress.say(note)
        with progress.step("Testing the sandbox"):
            pools = stack.enter_context(Pools(study.settings, inputs.problems.values(), pool_of))
            can_grade = _start_grader(pools.grading, inputs, is_needed="grade" in stages)
        with progress.step("Opening the warehouse"):
            draft = Draft(study.folder)
        with draft:
            shortfall = _Ingestion(inputs, draft, pools, progress, stages, ask).run(
                can_grade, pilot
            )
            # dbt and the analysis work from the tables alone, and need the memory.
            stack.close()
            del inputs, pools
            is_whole = shortfall is None and pilot is None and stages == STAGES
            publish(
                study,
                draft,
                progress,
                rules=rules if "analyse" in stages else None,
                finished_inputs_key=inputs_key if is_whole else None,
            )
    return shortfall


def _start_grader(pool: Pool, inputs: Inputs, *, is_needed: bool) -> bool:
    """Prove the sandbox before anything is spent. A run that grades nothing can do without."""
    has_programs = inputs.study.settings.models or inputs.imported.has_responses
    try:
        if any(problem.tests for problem in inputs.problems.values()):
            pool.start(inputs.problems.values())
    except UserError:
        if is_needed and has_programs:
            raise
        return False
    return True


class _Ingestion:
    """The stages that fill the raw tables."""

    def __init__(
        self,
        inputs: Inputs,
        draft: Draft,
        pools: Pools,
        progress: Progress,
        stages: tuple[str, ...],
        ask: Ask,
    ) -> None:
        self._inputs = inputs
        self._settings = inputs.study.settings
        self._draft = draft
        self._pools = pools
        self._progress = progress
        self._stages = stages
        self._ask = ask

    def run(self, can_grade: bool, pilot: int | None) -> ExplainedError | None:
        db, inputs, progress = self._draft.db, self._inputs, self._progress
        with progress.step("Reviewing problems"):
            run_id = record_run(db, inputs.study)
            grader = Grader(self._settings.grading, inputs.problems, self._pools.grading)
        if can_grade:
            grader.grade_references(db, progress)
        with progress.step("Reviewing problems"):
            standings = grader.standings(db)
        self._report_left_out(standings)

        prompts, samples, shortfall = self._experiment(standings, run_id, pilot)
        if shortfall and not any(sample.reply_id for sample in samples):
            raise shortfall
        grades, total = "grade" in self._stages, len(samples) + len(inputs.imported.samples)
        with progress.step("Storing the study", total) as advance:
            write_snapshot(
                db, inputs, standings, prompts, samples, may_be_ungraded=not grades, advance=advance
            )

        if grades:
            workers = self._pools.workers
            extract_missing(db, inputs.problems, workers, self._progress)
            grader.grade_programs(db, self._progress)
            measure_missing(db, inputs.problems, self._settings.metrics, workers, self._progress)
            parse_missing(db, workers, self._progress)
            bench = Bench(
                inputs.study, inputs.problems, self._draft, self._pools, self._progress, run_id
            )
            bench.review_confirmations()
        return shortfall

    def _experiment(
        self, standings: dict[str, Standing], run_id: str, pilot: int | None
    ) -> tuple[Spool[Prompt], Spool[Sample], ExplainedError | None]:
        """Get the missing replies, and return the design's rows. The plan, which is large, ends."""
        db, progress, models = self._draft.db, self._progress, self._settings.models
        problems = [self._inputs.problems[key] for key in self._to_solve(standings)]
        with progress.step("Planning requests"):
            plan = Plan(self._inputs.study, problems, db)
            ledger = Ledger(db, run_id, self._settings.budget.max_usd, plan.replies)
        asked = list(plan.slots)[:pilot]
        coders = models if "generate" in self._stages else []
        with Overlap(db, plan, standings, self._pools, progress) as overlap:
            listener = overlap.add if "grade" in self._stages else None
            shortfall = self._ask(plan, asked, coders, ledger, progress, listener)
        with progress.step("Listing the samples"):
            # A pilot limits what is asked for. It hides nothing that earlier runs have paid for.
            others = list(plan.slots)[len(asked) :]
            paid = [key for key in others if any(plan.answered(key, m) for m in models)]
            prompts = plan.prompts([*asked, *paid])
            plan.save(db)
            return Spool(prompts), Spool(plan.samples(prompts)), shortfall

    def _to_solve(self, standings: dict[str, Standing]) -> list[str]:
        """Order the problems at random, so that a pilot or a stopped run has a fair sample."""
        usable = [key for key, standing in standings.items() if standing.is_usable]
        if self._settings.models and not usable:
            raise UserError(
                "no problem can be graded: each has no tests, or a reference that fails them.",
                where="study.toml, key problems.source",
                fix="check the tests and references, and `timeout` and `python` under [grading].",
            )
        order = sorted(usable, key=lambda key: key_of(self._settings.design.seed, key))
        return order if self._settings.models else []

    def _report_left_out(self, standings: dict[str, Standing]) -> None:
        for status, why in (
            ("reference_fails", "reference fails"),
            ("no_tests", "tests are missing"),
        ):
            if ids := [key for key, standing in standings.items() if standing.status == status]:
                listing = ", ".join(ids[:10]) + ", ..." * (len(ids) > 10)
                self._progress.say(f"Not graded, because the {why}: {len(ids)} ({listing}).")
