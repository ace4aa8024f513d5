"""The failures that end a command with a message instead of a traceback."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_NO_ROOM = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "No usable temporary directory")


class ExplainedError(Exception):
    """What happened, where, and what to do about it."""

    exit_status: int

    def __init__(self, what: str, *, where: object, fix: str) -> None:
        super().__init__(f"{what}\n  Where: {where}\n  Next:  {fix}")
        self.what, self.fix = what, fix

    def __reduce__(self) -> tuple[Any, ...]:
        """Let it come back from a worker process, whatever a subclass's constructor takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class CheckError(ExplainedError):
    """A check or a data test failed."""

    exit_status = 1


class UserError(ExplainedError):
    """Input or set-up that the user can fix."""

    exit_status = 2


class StoppedError(ExplainedError):
    """The work stopped early, and the next run continues it."""

    exit_status = 3


class BadInputError(ValueError):
    """A complaint about a record, a cell or a setting, from code that does not know its file."""

    def __init__(self, what: str, fix: str, key: str = "") -> None:
        self.what, self.fix, self.key = what, fix, key


@contextmanager
def located(place: object) -> Iterator[None]:
    """Give a complaint its place, which makes it a message for the user."""
    try:
        yield
    except BadInputError as error:
        where = f"{place}, key {error.key}" if error.key else place
        raise UserError(error.what, where=where, fix=error.fix) from error


class DiskFullError(StoppedError):
    def __init__(self, where: object) -> None:
        super().__init__(
            "the disk is full.",
            where=where,
            fix="free some space there, and run again. Finished work is kept, so do not delete "
            "the study's warehouse.draft folder.",
        )


def tells_of_a_full_disk(message: object) -> bool:
    """DuckDB and dbt pass on the system's words, but not its error number."""
    return any(words in str(message) for words in _NO_ROOM)


@contextmanager
def explaining_a_full_disk(where: object) -> Iterator[None]:
    """Raise DiskFullError in place of whatever a library makes of it."""
    try:
        yield
    except ExplainedError:
        raise
    except Exception as error:
        if tells_of_a_full_disk(error):
            raise DiskFullError(getattr(error, "filename", None) or where) from error
        raise


class OutOfMemoryError(StoppedError):
    def __init__(self) -> None:
        super().__init__(
            "DuckDB ran out of memory.",
            where="the environment variable PROMPTCAUSE_MEMORY_LIMIT",
            fix="set it to 80% and run again. If that is too little, use a machine with more "
            "memory, or fewer cores. Finished work is kept.",
        )


def tells_of_no_memory(message: object) -> bool:
    return "Out of Memory Error" in str(message)


@contextmanager
def explaining_a_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except ExplainedError:
        raise
    except Exception as error:
        if tells_of_no_memory(error):
            raise OutOfMemoryError from error
        raise
