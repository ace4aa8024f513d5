"""The messages that a coder gets: our one line of instruction, the statement, and any templates."""

from collections.abc import Iterable

from ingest.languages.registry import LANGUAGES
from ingest.problems.problem import Problem
from ingest.providers.base import Messages
from ingest.study.factors import Wording


def with_instruction(problem: Problem, statement: str) -> str:
    """The instruction goes first, so that a base model can continue a function's stub."""
    language = LANGUAGES[problem.language].title
    if problem.instruction:
        instruction = problem.instruction
    elif not problem.entry_point:
        instruction = f"Write a {language} program that reads standard input and prints the answer."
    elif problem.quote:
        instruction = f"Complete this {language} function."
    else:
        instruction = (
            f"Solve this task in {language}, with a function named `{problem.entry_point}`."
        )
    return f"{instruction}\n\n{statement.lstrip(chr(10))}"


def apply_templates(wording: str, templates: Iterable[Wording]) -> tuple[str | None, str]:
    """Return the system message and the prompt. Each template wraps the one before it."""
    systems = []
    for template in templates:
        wording = template.text.replace("{prompt}", wording)
        systems += [template.system] if template.system else []
    return "\n\n".join(systems) or None, wording


def messages_of(system: str | None, prompt: str) -> Messages:
    system_messages = [{"role": "system", "content": system}] if system else []
    return [*system_messages, {"role": "user", "content": prompt}]
