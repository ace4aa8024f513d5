"""`promptcause whatif`: what some levels, a shifted feature or a new prompt would change."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import duckdb

from analysis.baselines import Baselines, baselines_of, baselines_of_prompts
from analysis.dictionary import read_factors, read_metrics
from analysis.study import REPHRASED, Level
from analysis.whatif import lookups, tables
from analysis.whatif.answers import Answer, Choices
from analysis.whatif.pasted import answer_prompt
from analysis.whatif.sums import answer_sum
from ingest.limits import PROMPT
from promptcause.workflows.names import require_known
from warehouse.errors import UserError, located
from warehouse.reading import read
from warehouse.schema import tables_in

_WRAPPED = "The text lacked the study's line of instruction, so it was set in the original's frame."
_LARGEST_SHIFT = 1e15


@dataclass(frozen=True)
class Question:
    levels: Mapping[str, str] = field(default_factory=dict)  # by factor
    shifts: Mapping[str, float] = field(default_factory=dict)  # by feature, in its own units
    prompt: str | None = None
    problem_id: str | None = None


def ask(warehouse: Path, question: Question) -> Answer:
    with _analysed(warehouse) as db:
        if question.problem_id is not None:
            originals = _originals(db, question.problem_id)
        if question.prompt is None:
            return answer_sum(db, _levels(db, question.levels), _shifts(db, question.shifts))
        if question.problem_id is None:
            raise UserError(
                "a prompt is compared with its problem's original, and no problem was named.",
                where="--prompt",
                fix="add --problem ID.",
            )
        if question.levels or question.shifts:
            raise UserError(
                "a prompt sets every feature at once, so nothing else can be set beside it.",
                where="--prompt",
                fix="ask about it without --set and --shift.",
            )
        return _ask_about_prompt(db, question.prompt, question.problem_id, originals)


def baselines_for(warehouse: Path, question: Question) -> Baselines:
    """Return what the changes of the answer start from."""
    with _analysed(warehouse) as db:
        metrics = read_metrics(db)
        if question.prompt is None or question.problem_id is None:
            return baselines_of(db, _levels(db, question.levels), metrics)
        originals = _originals(db, question.problem_id)
        return baselines_of_prompts(db, [each.prompt_id for each in originals], metrics)


def against_the_original(warehouse: Path, question: Question) -> Question:
    """A trial is compared with the original, so its prediction must count the rephrasing."""
    with _analysed(warehouse) as db:
        if not any(level.is_intention for level in _levels(db, question.levels)):
            return question
    return replace(question, levels={**question.levels, REPHRASED: "yes"})


def list_choices(warehouse: Path) -> Choices:
    with _analysed(warehouse) as db:
        return Choices(
            lookups.read_models(db),
            read_metrics(db),
            {factor: list(levels) for factor, levels in read_factors(db).items()},
            lookups.read_feature_choices(db),
            lookups.read_problems(db),
        )


def original_prompt(warehouse: Path, problem_id: str) -> str:
    with _analysed(warehouse) as db:
        return _originals(db, problem_id)[0].prompt


@contextmanager
def _analysed(warehouse: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with read(warehouse) as db:
        if not set(tables.TABLES) <= set(tables_in(db, "results")):
            raise UserError(
                "no run has prepared this warehouse for what-ifs yet.",
                where=warehouse,
                fix="run `promptcause run` on its study; stored replies are not paid for again.",
            )
        yield db


def _ask_about_prompt(
    db: duckdb.DuckDBPyConnection, text: str, problem_id: str, originals: Sequence[lookups.Original]
) -> Answer:
    from promptcause.workflows.pasted_prompt import features_of, place_prompt, was_wrapped

    if not text.strip("\ufeff").strip() or "\0" in text:
        raise UserError(
            "the prompt is empty, or is not text.",
            where="--prompt",
            fix="give the new wording as UTF-8 text.",
        )
    with located("--prompt"):
        PROMPT.check(len(text), "this prompt")
    pasted = place_prompt(db, problem_id, text, originals[0].prompt)
    answer = answer_prompt(db, pasted.prompt, features_of(db, pasted), originals)
    return replace(answer, notes=[_WRAPPED] * was_wrapped(text, pasted) + list(answer.notes))


def _originals(db: duckdb.DuckDBPyConnection, problem_id: str) -> list[lookups.Original]:
    if not (originals := lookups.read_originals(db, problem_id)):
        require_known(problem_id, lookups.read_problems(db), "measured problem", where="--problem")
    return originals


def _levels(db: duckdb.DuckDBPyConnection, chosen: Mapping[str, str]) -> list[Level]:
    """Return the chosen levels that are not their factor's reference."""
    factors, levels = read_factors(db), []
    for factor, name in chosen.items():
        require_known(factor, factors, "factor", where="--set")
        require_known(name, factors[factor], f"`{factor}` level", where="--set")
        levels.append(factors[factor][name])
    changed = [level for level in levels if level.name != level.reference]
    is_unrephrased = any(level.factor == REPHRASED and level not in changed for level in levels)
    if is_unrephrased and any(level.is_intention for level in changed):
        raise UserError(
            "an intention is an instruction to the rephraser, so the prompt is rephrased.",
            where="--set",
            fix=f"leave `{REPHRASED}` out, or set it to `yes` to compare with the original.",
        )
    return changed


def _shifts(db: duckdb.DuckDBPyConnection, shifts: Mapping[str, float]) -> dict[str, float]:
    features = lookups.read_feature_labels(db) if shifts else {}
    for feature, amount in shifts.items():
        require_known(feature, features, "feature", where="--shift")
        if not (math.isfinite(amount) and abs(amount) < _LARGEST_SHIFT):
            raise UserError(
                f"`{feature}` cannot be shifted by {amount}.",
                where="--shift",
                fix="give an ordinary number, in the feature's own units.",
            )
    return {feature: amount for feature, amount in shifts.items() if amount}
