"""`promptcause whatif --run`: a prediction, and what the study's models make of the wording."""

from pathlib import Path

from analysis.whatif.answers import Answer
from promptcause.workflows.trials import TrialResult, run_trial
from promptcause.workflows.whatif import Question, against_the_original, ask
from warehouse.errors import UserError
from warehouse.reading import find_warehouse


def ask_and_run(
    target: Path, question: Question, *, may_download: bool
) -> tuple[Answer, TrialResult]:
    if question.shifts or question.problem_id is None:
        raise UserError(
            "a model can only be sent a whole prompt, for one problem.",
            where="--run",
            fix="give --problem ID, with --prompt FILE or --set, and without --shift.",
        )
    warehouse = find_warehouse(target)
    answer = ask(warehouse, against_the_original(warehouse, question))
    trial = run_trial(
        target,
        str(question.problem_id),
        prompt=answer.prompt,
        levels=question.levels or None,
        may_download=may_download,
    )
    return answer, trial
