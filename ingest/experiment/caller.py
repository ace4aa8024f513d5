"""Sending one model its requests: as many at once as it tolerates, retried, within the budget."""

import asyncio
import random
import time
from collections import deque

from ingest.experiment.ledger import Ledger
from ingest.providers.base import Provider, RejectedError, Request, TransientError
from ingest.study.model_settings import Model
from warehouse.errors import ExplainedError, StoppedError, UserError

_ATTEMPTS = 5
# A rate limit that one request keeps meeting is, in the end, a failure like any other.
_MOST_REFUSALS = 30
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 30
_LONGEST_RATE_LIMIT_SECONDS = 600
# Failures on so many problems, with no success between, are the server's and not the prompts'.
_PROBLEMS_BEFORE_GIVING_UP = 5


class Throttle:
    """A limit on requests in flight, which halves at a rate limit and creeps back after it."""

    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self._most = most
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._paused_until = 0.0

    async def __aenter__(self) -> None:
        self._waiting.append(turn := asyncio.get_running_loop().create_future())
        self._admit()
        await turn
        while (pause := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(pause)

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._admit()

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + 1 / self.limit)

    def back_off(self, seconds: float) -> None:
        now = time.monotonic()
        if now > self._paused_until:  # Requests that were refused together count once.
            self.limit = max(1.0, self.limit / 2)
        self._paused_until = max(self._paused_until, now + seconds)

    def _admit(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._in_flight += 1
                turn.set_result(None)


class Stop:
    """The reason to send nothing more to any model. Requests in flight are paid for, and finish."""

    def __init__(self) -> None:
        self.reason: ExplainedError | None = None
        self.last_failure: ExplainedError | None = None
        """Why some request got no reply, though the others went on."""

    def because(self, reason: ExplainedError) -> None:
        self.reason = self.reason or reason


class Caller:
    def __init__(self, model: Model, provider: Provider, ledger: Ledger, stop: Stop) -> None:
        self._model = model
        self._provider = provider
        self._ledger = ledger
        self._stop = stop
        self._throttle = Throttle(model.concurrency)
        self._failing_problems: set[str] = set()
        self._refused_since: float | None = None

    async def ask(self, request: Request, problem_id: str) -> None:
        """Get the reply into the ledger if it can be had. Raises only PromptTooLongError."""
        failures = refusals = 0
        while not self._stop.reason:
            try:
                await self._attempt(request)
                return
            except ExplainedError as reason:
                self._stop.because(reason)
            except TransientError as error:
                if error.rate_limit_wait is not None and refusals < _MOST_REFUSALS:
                    refusals += 1
                    self._wait_for_rate_limit(error, max(error.rate_limit_wait, _backoff(refusals)))
                    continue
                failures += 1
                if failures == _ATTEMPTS:
                    self._give_up(problem_id, error)
                    return
                await asyncio.sleep(_backoff(failures))
            except RejectedError as error:
                self._give_up(problem_id, error)
                return

    async def _attempt(self, request: Request) -> None:
        async with self._throttle:
            if self._stop.reason:
                return
            reservation = await self._ledger.reserve(request.most_usd)
            try:
                # This also stores the reply that left us its place, so a kill loses at most
                # `concurrency` replies, and each request costs one commit and not two.
                await self._ledger.commit()
                started = time.monotonic()
                reply = await self._provider.complete(request)
            except Exception as error:
                self._ledger.settle(
                    reservation, may_be_billed=getattr(error, "may_be_billed", False)
                )
                raise
            seconds = time.monotonic() - started
            self._ledger.add_reply(
                self._model, request.reply_id, request.sample, reply, reservation.usd, seconds
            )
            self._ledger.settle(reservation)
            self._throttle.succeeded()
            self._failing_problems.clear()
            self._refused_since = None
        await self._ledger.commit()

    def _wait_for_rate_limit(self, error: TransientError, seconds: float) -> None:
        self._refused_since = self._refused_since or time.monotonic()
        if time.monotonic() + seconds - self._refused_since > _LONGEST_RATE_LIMIT_SECONDS:
            self._stop.because(failure_of(self._model, error))
        else:
            self._throttle.back_off(seconds)

    def _give_up(self, problem_id: str, error: Exception) -> None:
        self._stop.last_failure = failure_of(self._model, error)
        self._ledger.add_failure(problem_id)
        self._failing_problems.add(problem_id)
        if len(self._failing_problems) >= _PROBLEMS_BEFORE_GIVING_UP:
            self._stop.because(self._stop.last_failure)


def failure_of(model: Model, error: Exception) -> ExplainedError:
    if isinstance(error, ExplainedError):
        return error
    where = f"the model {model.model!r}" + (f" at {model.base_url}" if model.base_url else "")
    if isinstance(error, RejectedError):
        return UserError(
            f"the server rejected requests ({error}).",
            where=where,
            fix="correct `model`, `params` or `max_tokens` as it says; every reply so far is kept.",
        )
    return StoppedError(
        f"some requests got no reply ({error}). They are not counted as failed programs.",
        where=where,
        fix="check that the server is up, and run again; every reply so far is kept.",
    )


def _backoff(attempt: int) -> float:
    longest = min(_LONGEST_BACKOFF_SECONDS, _FIRST_BACKOFF_SECONDS * 2 ** min(attempt, 10))
    return random.uniform(longest / 2, longest)
