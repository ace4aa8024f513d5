"""The columns of `raw.prompts` that say what to parse."""

from ingest.experiment.coder_prompt import with_instruction
from ingest.parsing.stage import parse_id
from ingest.problems.problem import Problem


def parse_columns(prompt: str | None, problem: Problem | None) -> dict[str, str | None]:
    original = _original_of(prompt, problem) if prompt and problem else None
    return {
        "parse_id": parse_id(prompt) if prompt else None,
        "original": original,
        "original_parse_id": parse_id(original) if original else None,
    }


def _original_of(prompt: str, problem: Problem) -> str:
    """Our line of instruction is no change of wording, so the original has it if the prompt has."""
    instruction = with_instruction(problem, "").strip()
    if instruction in prompt:
        return with_instruction(problem, problem.statement)
    return problem.statement
