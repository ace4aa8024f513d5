"""`promptcause demo`: the bundled study, run from its recorded replies."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import duckdb

from ingest.experiment.plan import Plan
from ingest.extraction.answer import extract_code
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import Verdict
from ingest.inputs import load_inputs
from ingest.study.loading import Study, load_study
from ingest.study.model_settings import Coder, Model
from ingest.study.settings import Grading
from promptcause.workflows.freshness import is_up_to_date, key_of_inputs
from promptcause.workflows.init import STARTER, copy_study
from promptcause.workflows.run import run_study
from warehouse.draft import Draft
from warehouse.errors import ExplainedError, UserError
from warehouse.keys import key_of
from warehouse.locks import writer_lock
from warehouse.schema import literal

DEMO = Path(__file__).parent.parent / "demo"
_FILES = (STARTER / "problems.jsonl", DEMO / "study.toml")
_REPLIES = literal(DEMO / "replies.parquet")


def run_demo(folder: Path) -> ExplainedError | None:
    study = start_demo(folder)
    return run_study(folder, pool_of=partial(_pool_for_any_kernel, study), ask=_ask_no_model)


def start_demo(folder: Path) -> Study:
    """Write the study with its replies, which leaves a run nothing to ask of a model."""
    if not all(_is_copy(folder / file.name, file) for file in _FILES):
        copy_study(_FILES, folder)
    study = load_study(folder)
    with writer_lock(folder):
        if not is_up_to_date(study, key_of_inputs(study)):
            with Draft(folder) as draft:  # The run resumes this draft.
                runs = literal(DEMO / "runs.parquet")
                draft.db.execute(f"insert or ignore into raw.runs by name from {runs}")
                draft.db.execute(
                    "insert or ignore into raw.replies by name "
                    f"select * exclude (problem_id) from {_REPLIES}"
                )
    return study


def _is_copy(path: Path, original: Path) -> bool:
    return path.is_file() and path.read_bytes() == original.read_bytes()


def _ask_no_model(plan: Plan, problem_ids: list[str], coders: Sequence[Coder], *_: object) -> None:
    """A reply that the recording lacks would otherwise download gigabytes, unasked."""
    models: list[Model] = [each for each in (plan.study.settings.rephraser, *coders) if each]
    if any(plan.wanted(key, model) for key in problem_ids for model in models):
        raise UserError(
            "the demo's recording lacks some replies, and the demo runs no model.",
            where=DEMO / "replies.parquet",
            fix="install promptcause again. Or `promptcause run` this folder, which downloads "
            "the models (4 GB) and asks them.",
        )


def _pool_for_any_kernel(study: Study, settings: Grading) -> Pool:
    with ExitStack() as stack:
        sandboxed = stack.enter_context(Pool(settings))
        try:
            sandboxed.start()
        except UserError as refusal:
            return _RecordedOnly(study, refusal)
        stack.pop_all()  # Its worker goes on to grade.
    return sandboxed


class _RecordedOnly(Pool):
    """Grades with no sandbox, and so only the programs that ship with the demo."""

    def __init__(self, study: Study, refusal: UserError) -> None:
        super().__init__(study.settings.grading.model_copy(update={"sandbox": "off"}))
        self._refusal = refusal
        problems = load_inputs(study).problems
        with duckdb.connect() as db:
            query = f"select distinct problem_id, response from {_REPLIES} where problem_id notnull"
            replies = db.sql(query).fetchall()
        recorded = [(key, extract_code(response, problems[key])) for key, response in replies]
        references = [(key, code) for key, each in problems.items() for code in each.references]
        self._hashes = {key_of(*program) for program in recorded + references}

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Verdict]]]:
        tasks = list(tasks)
        if any(key_of(task.problem.problem_id, task.code) not in self._hashes for task in tasks):
            raise self._refusal
        return super().grade(tasks)
