"""The prompts and samples that a study asks for, whether we made them or they were imported."""

from typing import NamedTuple

from warehouse.keys import key_of


class Prompt(NamedTuple):
    prompt_id: str
    problem_id: str
    levels: dict[str, str]
    is_combination: bool
    system: str | None
    prompt: str | None
    missing_reason: str | None = None
    """Why a planned prompt has no text."""

    @classmethod
    def of(
        cls,
        problem_id: str,
        levels: dict[str, str],
        is_combination: bool,
        text: str | None,
        *,
        system: str | None = None,
        stand_in: object = None,
    ) -> "Prompt":
        """A prompt is its problem, levels and text. Without a text, `stand_in` tells it apart."""
        prompt_id = key_of(problem_id, levels, is_combination, text, stand_in)
        return cls(prompt_id, problem_id, levels, is_combination, system, text)


class Sample(NamedTuple):
    prompt: Prompt
    model: str
    sample: int
    response: str | None = None
    missing_reason: str | None = None
    reply_id: str | None = None
    cost_usd: float | None = None
    imported_values: dict[str, float | None] | None = None
    imported_finish_reason: str | None = None

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.prompt.prompt_id, self.model, self.sample

    @property
    def program_id(self) -> str:
        return key_of(*self.identity)
