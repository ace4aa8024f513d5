"""Everything that a study reads from its user's files, checked before the warehouse is touched."""

from dataclasses import dataclass
from pathlib import Path

from ingest.experiment.coder_prompt import with_instruction
from ingest.imports.files import files_of_import
from ingest.imports.loading import Imported, load_imports
from ingest.languages.registry import LANGUAGES
from ingest.limits import PROMPT
from ingest.measuring.contexts import rule_files
from ingest.measuring.security import check_rule_files
from ingest.problems.loading import load_problems
from ingest.problems.problem import Problem
from ingest.problems.records import files_of
from ingest.study.loading import STUDY_FILE, Study
from warehouse.errors import located


@dataclass(frozen=True)
class Inputs:
    study: Study
    problems: dict[str, Problem]
    imported: Imported


def load_inputs(study: Study) -> Inputs:
    settings = study.settings
    check_rule_files(settings.metrics.semgrep_rules)
    problems = load_problems(settings.problems, settings.design.seed) if settings.problems else None
    for problem in problems.chosen.values() if problems else ():
        _check_longest_prompt(study, problem)
    return Inputs(study, problems.chosen if problems else {}, load_imports(settings, problems))


def _check_longest_prompt(study: Study, problem: Problem) -> None:
    """The length is counted, since templates that repeat {prompt} multiply it."""
    length = len(with_instruction(problem, problem.statement))
    for factor in (each for each in study.factors if each.kind == "template"):
        length = max(
            len(level.text) + level.text.count("{prompt}") * (length - len("{prompt}"))
            for level in factor.levels.values()
        )
        with located(f"{study.folder / STUDY_FILE}, key factors.{factor.name}"):
            PROMPT.check(length, f"the prompt of problem {problem.problem_id} in this template")


def input_files(study: Study) -> list[Path]:
    settings = study.settings
    problem_files = files_of(settings.problems.source) if settings.problems else []
    rules = {path for language in LANGUAGES for path in rule_files(language, settings.metrics)}
    imported = [path for source in settings.imports for path in files_of_import(source.path)]
    return [*problem_files, *rules, *imported]
