"""What the study asks for, set against what is stored: missing requests, and the rows so far."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import duckdb

from ingest.experiment.coder_prompt import apply_templates, messages_of, with_instruction
from ingest.experiment.design import Assignment, assign
from ingest.experiment.ledger import StoredReply, stored_replies
from ingest.experiment.rephrasing import ProtectedText
from ingest.problems.problem import Problem
from ingest.providers.base import Request, price_of
from ingest.rows import Prompt, Sample
from ingest.study.loading import Study
from ingest.study.settings import Coder, Model
from warehouse.keys import key_of
from warehouse.tables import insert


class Slot(NamedTuple):
    """One planned prompt."""

    problem: Problem
    assignment: Assignment
    wording_id: str
    rephrasing: Request | None
    """None for the original, and for a problem with no prose to rephrase."""
    text: str | None = None
    """In a trial, a user's own prompt."""

    @property
    def identity(self) -> tuple[str, dict[str, str], bool]:
        return self.problem.problem_id, self.assignment.levels, self.assignment.is_combination


class Plan:
    """Assignments and wordings come from the warehouse once stored, whatever our code now says."""

    def __init__(
        self, study: Study, problems: Iterable[Problem], db: duckdb.DuckDBPyConnection
    ) -> None:
        self.study = study
        self.replies = stored_replies(db)
        self.too_long: set[str] = set()
        """The requests that did not fit their model in this run. Asking again is free."""
        self._wordings = dict(db.sql("select wording_id, wording from raw.wordings").fetchall())
        self._levels = dict(db.sql("select assignment_id, levels from raw.assignments").fetchall())
        self._unsaved: dict[str, list[dict[str, Any]]] = {"raw.assignments": [], "raw.wordings": []}
        self.slots = {problem.problem_id: list(self._slots_of(problem)) for problem in problems}

    def save(self, db: duckdb.DuckDBPyConnection) -> None:
        """Store the assignments and wordings that are new. Call it before paying for their use."""
        for table, rows in self._unsaved.items():
            insert(db, table, rows)
            rows.clear()

    def all_slots(self) -> Iterator[Slot]:
        return (slot for slots in self.slots.values() for slot in slots)

    def missing(self, problem_id: str, model: Model) -> list[Request]:
        """Return the requests that can be sent to the rephraser or a coder now."""
        slots = self.slots[problem_id]
        if not isinstance(model, Coder):
            slots = list(filter(self._awaits_rephrasing, slots))
        return list(filter(self.is_missing, self._requests(slots, model)))

    def wanted(self, problem_id: str, model: Model) -> list[Request]:
        """Return the missing requests, with stand-ins for those that await a rephrasing."""
        requests = self.missing(problem_id, model)
        if isinstance(model, Coder):
            for slot in filter(self._awaits_rephrasing, self.slots[problem_id]):
                text = with_instruction(slot.problem, slot.problem.statement) + slot.wording_id[:8]
                requests += self.generations(self._wrapped(slot, text), model)
        return requests

    def answered(self, problem_id: str, model: Model) -> list[Request]:
        requests = self._requests(self.slots[problem_id], model)
        return [request for request in requests if request.reply_id in self.replies]

    def generations(self, prompt: Prompt, coder: Coder) -> list[Request]:
        if prompt.prompt is None:
            return []
        messages = messages_of(prompt.system, prompt.prompt)
        return [Request(coder, messages, n) for n in self._sample_numbers(prompt, coder)]

    def prompt_of(self, slot: Slot) -> Prompt:
        if (wording := self._wording_of(slot)) is not None:
            return self._wrapped(slot, wording)
        prompt = Prompt.of(*slot.identity, None, stand_in=slot.assignment.slot)
        return prompt._replace(missing_reason=self._why_no_wording(slot))

    def prompts(self, problem_ids: Iterable[str]) -> list[Prompt]:
        """Two slots that came out with the same levels and text are one prompt."""
        prompts = (self.prompt_of(slot) for key in problem_ids for slot in self.slots[key])
        return list({prompt.prompt_id: prompt for prompt in prompts}.values())

    def samples(self, prompts: Iterable[Prompt]) -> Iterator[Sample]:
        for prompt in prompts:
            for coder in self.study.settings.models:
                for request in self.generations(prompt, coder):
                    sample = Sample(prompt, coder.name, request.sample)
                    reason = self._why_unusable(request)
                    if (reply := self.replies.get(request.reply_id)) is not None:
                        sample = sample._replace(
                            reply_id=request.reply_id,
                            response=reply.response if reason else reply.response or "",
                            cost_usd=price_of(coder, reply.input_tokens, reply.output_tokens),
                        )
                    yield sample._replace(missing_reason=reason)

    def _wrapped(self, slot: Slot, wording: str) -> Prompt:
        templates = [
            factor.levels[slot.assignment.levels[factor.name]]
            for factor in self.study.factors
            if factor.kind == "template"
        ]
        system, text = apply_templates(wording, templates)
        return Prompt.of(*slot.identity, text, system=system)

    def _requests(self, slots: list[Slot], model: Model) -> list[Request]:
        if isinstance(model, Coder):
            return [r for slot in slots for r in self.generations(self.prompt_of(slot), model)]
        return [slot.rephrasing for slot in slots if slot.rephrasing]

    def _sample_numbers(self, prompt: Prompt, coder: Coder) -> range:
        return range(self.study.settings.design.samples)

    def _assignments_of(self, problem: Problem) -> Iterator[Assignment]:
        design, factors = self.study.settings.design, self.study.factors
        shape = key_of(design.seed, {f.name: [f.reference, *sorted(f.levels)] for f in factors})
        for drawn in assign(problem.problem_id, factors, design):
            yield self._as_stored(problem, drawn, shape) if drawn.is_rephrased else drawn

    def _slots_of(self, problem: Problem) -> Iterator[Slot]:
        settings, factors = self.study.settings, self.study.factors
        protected = ProtectedText(problem)
        source = key_of(problem.problem_id, problem.statement, problem.entry_point)
        for assignment in self._assignments_of(problem):
            if not (assignment.is_rephrased and settings.rephraser):
                yield Slot(problem, assignment, source, None)
                continue
            instructions = [
                factor.levels[assignment.levels[factor.name]].text
                for factor in factors
                if factor.kind == "intention" and assignment.levels[factor.name] != factor.reference
            ]
            wording_id = key_of(
                source, assignment.slot, sorted(instructions), settings.rephraser.identity
            )
            request = Request(settings.rephraser, protected.messages(instructions), assignment.slot)
            yield Slot(problem, assignment, wording_id, request if protected.has_prose else None)

    def _as_stored(self, problem: Problem, assignment: Assignment, shape: str) -> Assignment:
        key = key_of(shape, problem.problem_id, assignment.slot)
        if key not in self._levels:
            self._levels[key] = assignment.levels
            row = {"assignment_id": key, "problem_id": problem.problem_id, **assignment._asdict()}
            self._unsaved["raw.assignments"].append(row)
        return assignment._replace(levels=self._levels[key])

    def _wording_of(self, slot: Slot) -> str | None:
        if slot.wording_id not in self._wordings and (statement := self._statement_of(slot)):
            self._wordings[slot.wording_id] = with_instruction(slot.problem, statement)
            self._unsaved["raw.wordings"].append(
                {
                    "wording_id": slot.wording_id,
                    "problem_id": slot.problem.problem_id,
                    "reply_id": slot.rephrasing and slot.rephrasing.reply_id,
                    "wording": self._wordings[slot.wording_id],
                }
            )
        return self._wordings.get(slot.wording_id)

    def _statement_of(self, slot: Slot) -> str | None:
        if not slot.assignment.is_rephrased:
            return slot.problem.statement
        reply = slot.rephrasing and self.replies.get(slot.rephrasing.reply_id)
        # Half a task would make the coder fail for our `max_tokens`, not for the intention.
        if not reply or reply.finish_reason in ("length", "content_filter"):
            return None
        return ProtectedText(slot.problem).statement_from(reply.response or "")

    def _why_no_wording(self, slot: Slot) -> str:
        if slot.rephrasing is None:
            return "no_prose"
        reply = self.replies.get(slot.rephrasing.reply_id)
        is_truncated = reply is not None and reply.finish_reason == "length"
        return self._why_unusable(slot.rephrasing) or ("truncated" if is_truncated else "empty")

    def _why_unusable(self, request: Request) -> str | None:
        reply: StoredReply | None = self.replies.get(request.reply_id)
        if reply is None:
            return "prompt_too_long" if request.reply_id in self.too_long else "no_reply"
        if reply.finish_reason == "content_filter":
            return "filtered"
        # A model that reasons until it is cut off has failed. Any other null is the server's doing.
        return "no_reply" if reply.response is None and reply.finish_reason != "length" else None

    def _awaits_rephrasing(self, slot: Slot) -> bool:
        request = slot.rephrasing
        return bool(request and slot.wording_id not in self._wordings and self.is_missing(request))

    def is_missing(self, request: Request) -> bool:
        return request.reply_id not in self.replies and request.reply_id not in self.too_long
