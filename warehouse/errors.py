"""The failures that end a command with a message instead of a traceback."""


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
