"""SQL from a browser. Each query gets a process of its own, which can be capped and killed."""

import json
import signal
import subprocess
import sys
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from warehouse.errors import StoppedError, UserError

_AT_ONCE = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class Limits:
    seconds: float = 15
    megabytes: int = 1024
    rows: int = 100_000
    characters: int = 20_000_000


LIMITS = Limits()


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    first_rows: list[list[object]]
    """With long texts cut short."""
    csv: str
    n_rows: int
    """In the CSV."""
    is_complete: bool


def ask(warehouse: Path, sql: str, limits: Limits = LIMITS) -> Answer:
    if not _AT_ONCE.acquire(timeout=limits.seconds):
        raise StoppedError(
            "the server is busy with other queries.", where="the server", fix="try again."
        )
    try:
        ended = subprocess.run(
            [sys.executable, "-m", "warehouse.console_worker"],
            input=json.dumps([str(warehouse.absolute()), sql, asdict(limits)]).encode(),
            capture_output=True,
            cwd=Path(__file__).parents[1],
            env={},  # Ours holds keys.
        )
    finally:
        _AT_ONCE.release()
    if ended.returncode:
        is_late = ended.returncode == -signal.SIGALRM
        raise UserError(
            f"the query was stopped after {limits.seconds:g} seconds."
            if is_late
            else f"the query needs more than {limits.megabytes:,} MB of memory, or crashed.",
            where="the query",
            fix="ask for less, or run it with `promptcause sql`, which has no limits.",
        )
    reply = json.loads(ended.stdout)
    if "fix" in reply:
        raise UserError(reply["what"], where="the query", fix=reply["fix"])
    return Answer(**reply)
