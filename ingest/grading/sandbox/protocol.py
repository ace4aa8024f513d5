"""What the grader and the server say to each other, and the limits that both know."""

from __future__ import annotations

import marshal
from typing import IO, Any, NamedTuple

MEGABYTE = 1 << 20
MAX_OUTPUT_BYTES = 32 * MEGABYTE
MAX_DISK_BYTES = 64 * MEGABYTE
MAX_FILES = 1000
MAX_OPEN_FILES = 64
MAX_THREADS = 64


class Command(NamedTuple):
    """An executable that takes the place of Python: a compiler, its product, or an interpreter."""

    arguments: tuple[str, ...]
    memory_mb: int
    """All of its address space."""
    readable: tuple[str, ...] = ()
    """What it may read besides its folder and the system's shared libraries."""
    environment: tuple[str, ...] = ()
    """Entries such as `NAME=value`."""
    stack_mb: int = 256
    product: str = ""
    """The file that it makes, which comes back in place of its output."""


class Job(NamedTuple):
    """One process: a script with its input, or the remaining tests of a function."""

    code: str
    seconds: float
    """The time limit of each test."""
    stdin: bytes | None = None
    preamble: str = ""
    entry_point: str = ""
    steps: tuple[tuple[Any, ...], ...] = ()
    """For each test, `("call", arguments)` or `("value", setup, source)`.

    `calls.py` and `suite.py` have kinds of their own.
    """
    first_step: int = 0
    files: dict[str, bytes] | None = None
    """What the program finds in its folder."""
    command: tuple[Any, ...] = ()
    """The fields of a `Command`, to run in place of `code`."""
    timeouts: int = 0
    """How many of the program's earlier tests ran out of time."""
    suite: tuple[Any, ...] = ()
    """The folder that pytest is to run in, the plugins that it needs, and the word for a pass."""


class Ending(NamedTuple):
    kind: str
    """`done`, `failed`, `killed`, `timeout`, `excess` for using too much disk, or `full`."""
    detail: str
    output: bytes
    """A script's stdout, or one JSON line for each finished step. The program controls both."""
    seconds: float
    """Its time on a core and asleep, which a loaded machine does not lengthen."""
    asleep: float = 0.0
    """The longest that one test slept. What tests report of themselves is time on a core."""


def send(pipe: IO[bytes], message: tuple[Any, ...]) -> None:
    body = marshal.dumps(tuple(message), 4)  # A format that both interpreters read.
    pipe.write(len(body).to_bytes(8, "little") + body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Return the next message, or raise EOFError when the other side has gone."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(8), "little")))
