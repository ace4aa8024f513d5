"""What the study asks for, set against what is stored: missing requests, and the rows so far."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb

from ingest.experiment.coder_prompt import apply_templates, messages_of, with_instruction
from ingest.experiment.design import Assignment, assign
from ingest.experiment.replies import Replies
from ingest.experiment.slots import Slot, slots_of
from ingest.problems.problem import Problem
from ingest.providers.base import Messages, PromptTooLongError, Request, price_of, reply_ids
from ingest.rows import Prompt, Sample
from ingest.study.loading import Study
from ingest.study.model_settings import Coder, Model
from warehouse.keys import key_of
from warehouse.tables import insert, stream

_LEVELS = "select to_json(levels), list(assignment_id) from raw.assignments group by all"


class Plan:
    """Assignments and wordings come from the warehouse once stored, whatever our code now says."""

    def __init__(
        self, study: Study, problems: Iterable[Problem], db: duckdb.DuckDBPyConnection
    ) -> None:
        self.study = study
        self.too_long: set[str] = set()
        """The requests that did not fit their model in this run. Asking again is free."""
        self._wordings = dict(stream(db, "select wording_id, wording from raw.wordings"))
        self._levels: dict[str, dict[str, str]] = {}
        for levels, keys in stream(db, _LEVELS):
            self._levels |= dict.fromkeys(keys, json.loads(levels))
        self._unsaved: dict[str, list[dict[str, Any]]] = {"raw.assignments": [], "raw.wordings": []}
        self.slots = {problem.problem_id: list(self._slots_of(problem)) for problem in problems}
        unworded = (slot for slot in self.all_slots() if slot.wording_id not in self._wordings)
        self.replies = Replies(db, (s.rephrasing.reply_id for s in unworded if s.rephrasing))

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
        if isinstance(model, Coder):
            return [
                Request(model, messages, number)
                for slot in slots
                for key, messages, number in self._asks(self.prompt_of(slot), model)
                if self.is_missing(key)
            ]
        return [s.rephrasing.request for s in slots if s.rephrasing and self._awaits_rephrasing(s)]

    def wanted(self, problem_id: str, model: Model) -> list[Request]:
        """Return the missing requests, with stand-ins for those that await a rephrasing."""
        requests = self.missing(problem_id, model)
        if isinstance(model, Coder):
            for slot in filter(self._awaits_rephrasing, self.slots[problem_id]):
                text = with_instruction(slot.problem, slot.problem.statement) + slot.wording_id[:8]
                requests += self.generations(self._wrapped(slot, text), model)
        return requests

    def answered(self, problem_id: str, model: Model) -> list[tuple[str, Messages]]:
        """Return the `reply_id` and the messages of each request that has its reply."""
        slots = self.slots[problem_id]
        if isinstance(model, Coder):
            asks = [ask[:2] for slot in slots for ask in self._asks(self.prompt_of(slot), model)]
        else:
            requests = (slot.rephrasing.request for slot in slots if slot.rephrasing)
            asks = [(request.reply_id, request.messages) for request in requests]
        return [(key, messages) for key, messages in asks if key in self.replies]

    def generations(self, prompt: Prompt, coder: Coder) -> list[Request]:
        return [Request(coder, messages, n) for _, messages, n in self._asks(prompt, coder)]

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
        """They have no `response` yet: `replies.with_responses` adds it."""
        for prompt in prompts:
            for coder in self.study.settings.models:
                for key, _, number in self._asks(prompt, coder):
                    reason, reply = self._why_unusable(key), self.replies.get(key)
                    if reply is None:
                        yield Sample(prompt, coder.name, number, None, reason)
                    else:
                        cost = price_of(coder, reply.input_tokens, reply.output_tokens)
                        yield Sample(prompt, coder.name, number, None, reason, key, cost)

    def is_missing(self, reply_id: str) -> bool:
        return reply_id not in self.replies and reply_id not in self.too_long

    def _wrapped(self, slot: Slot, wording: str) -> Prompt:
        templates = [
            factor.levels[slot.assignment.levels[factor.name]]
            for factor in self.study.factors
            if factor.kind == "template"
        ]
        system, text = apply_templates(wording, templates)
        return Prompt.of(*slot.identity, text, system=system)

    def _asks(self, prompt: Prompt, coder: Coder) -> list[tuple[str, Messages, int]]:
        """Return the `reply_id`, the messages and the number of each of a prompt's samples."""
        if prompt.prompt is None:
            return []
        messages = messages_of(prompt.system, prompt.prompt)
        numbers = self._sample_numbers(prompt, coder)
        keys = reply_ids(coder, messages, numbers)
        return [(key, messages, number) for key, number in zip(keys, numbers, strict=True)]

    def _sample_numbers(self, prompt: Prompt, coder: Coder) -> range:
        return range(self.study.settings.design.samples)

    def _assignments_of(self, problem: Problem) -> Iterator[Assignment]:
        design, factors = self.study.settings.design, self.study.factors
        shape = key_of(design.seed, {f.name: [f.reference, *sorted(f.levels)] for f in factors})
        for drawn in assign(problem.problem_id, factors, design):
            yield self._as_stored(problem, drawn, shape) if drawn.is_rephrased else drawn

    def _slots_of(self, problem: Problem) -> Iterator[Slot]:
        return slots_of(self.study, problem, self._assignments_of(problem))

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
        if slot.rephrasing is None:
            return None
        reply = self.replies.get(key := slot.rephrasing.reply_id)
        # Half a task would make the coder fail for our `max_tokens`, not for the intention.
        if not reply or reply.finish_reason in ("length", "content_filter"):
            return None
        try:
            return slot.rephrasing.text.statement_from(self.replies.texts[key] or "")
        except PromptTooLongError:
            self.too_long.add(key)
            return None

    def _why_no_wording(self, slot: Slot) -> str:
        if slot.rephrasing is None:
            return "no_prose"
        reply = self.replies.get(key := slot.rephrasing.reply_id)
        if key in self.too_long:
            return "prompt_too_long"
        is_truncated = reply is not None and reply.finish_reason == "length"
        return self._why_unusable(key) or ("truncated" if is_truncated else "empty")

    def _why_unusable(self, reply_id: str) -> str | None:
        reply = self.replies.get(reply_id)
        if reply is None:
            return "prompt_too_long" if reply_id in self.too_long else "no_reply"
        if reply.finish_reason == "content_filter":
            return "filtered"
        # A model that reasons until it is cut off has failed. Any other null is the server's doing.
        return None if reply.has_response or reply.finish_reason == "length" else "no_reply"

    def _awaits_rephrasing(self, slot: Slot) -> bool:
        if slot.rephrasing is None or slot.wording_id in self._wordings:
            return False
        return self.is_missing(slot.rephrasing.reply_id)
