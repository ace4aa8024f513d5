"""`promptcause whatif --run`: a prediction, and what the study's models make of the wording."""

from dataclasses import replace
from pathlib import Path

from analysis.study import REPHRASED
from analysis.whatif.answers import Answer
from ingest.study.loading import load_study
from promptcause.workflows.trials import TrialResult, run_trial
from promptcause.workflows.whatif import Question, ask
from warehouse.errors import UserError
from warehouse.reading import find_warehouse


def ask_and_run(
    target: Path, question: Question, *, may_download: bool
) -> tuple[Answer, TrialResult]:
    """A trial is compared with the original, so its prediction is too."""
    if question.shifts or question.problem_id is None:
        raise UserError(
            "a model can only be sent a whole prompt, for one problem.",
            where="--run",
            fix="give --problem ID, with --prompt FILE or --set, and without --shift.",
        )
    intentions = {f.name: f.reference for f in load_study(target).factors if f.kind == "intention"}
    if any(intentions.get(factor, level) != level for factor, level in question.levels.items()):
        question = replace(question, levels={REPHRASED: "yes", **question.levels})
    answer = ask(find_warehouse(target), question)
    trial = run_trial(
        target,
        str(question.problem_id),
        prompt=answer.prompt,
        levels=question.levels or None,
        may_download=may_download,
    )
    return answer, trial
