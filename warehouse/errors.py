"""The failures that end a command with a message instead of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExplainedError(Exception):
    """What happened, where, and what to do about it."""

    exit_status: int

    def __init__(self, what: str, *, where: object, fix: str) -> None:
        super().__init__(f"{what}\n  Where: {where}\n  Next:  {fix}")
        self.what, self.fix = what, fix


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
