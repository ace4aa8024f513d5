"""Everything that a forked program gives up before its first line runs."""

from __future__ import annotations

import os
import resource
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import kernel, landlock, seccomp
from .protocol import MAX_OPEN_FILES, MAX_OUTPUT_BYTES, MEGABYTE, Command

_MAX_SERVER_DESCRIPTOR = 256
_STACK_BYTES = 256 * MEGABYTE
# The supervisor enforces the lower limits on output and disk. This one holds between its looks.
_FILE_BYTES = 4 * MAX_OUTPUT_BYTES


class Confinement:
    """Prepared once in the server, which raises OSError if this kernel cannot isolate."""

    def __init__(self, folder: Path, memory_mb: int, *, isolate: bool) -> None:
        self._server = os.getpid()
        self._folder = folder
        self._isolate = isolate
        self._limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: _FILE_BYTES,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        }
        if sys.platform == "linux":
            in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            self._limits[resource.RLIMIT_AS] = in_use + memory_mb * MEGABYTE
            _, ceiling = resource.getrlimit(resource.RLIMIT_STACK)
            stack = _at_most(_STACK_BYTES, resource.RLIMIT_STACK)
            resource.setrlimit(resource.RLIMIT_STACK, (stack, ceiling))
        elif isolate:
            raise OSError(f"{sys.platform} has no Landlock")
        self._limits = {kind: _at_most(limit, kind) for kind, limit in self._limits.items()}
        if isolate:
            self._ruleset = landlock.create_ruleset(folder, landlock.interpreter_paths())
            self._filter = seccomp.build_filter()
            kernel.give_up_privileges()

    def enter(self, first_private_descriptor: int) -> None:
        """Confine this process for good, and close the descriptors that are the server's."""
        if sys.platform == "linux":
            kernel.die_with_parent(self._server)
        if self._isolate:
            landlock.restrict_self(self._ruleset)
        os.closerange(first_private_descriptor, _MAX_SERVER_DESCRIPTOR)
        for kind, limit in self._limits.items():
            resource.setrlimit(kind, (limit, limit))
        if self._isolate:
            kernel.install_filter(self._filter)

    def become(self, command: Command, first_private_descriptor: int) -> NoReturn:
        """Confine this process by the command's own rules, and turn it into that executable."""
        if sys.platform == "linux":
            for kind, megabytes in (
                (resource.RLIMIT_AS, command.memory_mb),
                (resource.RLIMIT_STACK, command.stack_mb),
            ):
                self._limits[kind] = _at_most(megabytes * MEGABYTE, kind)
        ticket = seccomp.new_ticket()
        if self._isolate:
            paths = list(map(Path, command.readable))
            self._ruleset = landlock.create_ruleset(self._folder, paths, may_execute=True)
            self._filter = seccomp.build_filter(ticket)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these for its heirs too.
            signal.signal(number, signal.SIG_DFL)
        environment = [*map("=".join, os.environ.items()), *command.environment]
        try:
            # Prepared first, since this process may be larger than the command's limit.
            execute = kernel.prepare_execution(command.arguments, environment, ticket)
            self.enter(first_private_descriptor)
            execute()
        except OSError as error:
            os.write(2, f"{command.arguments[0]} could not be started: {error}".encode())
        os._exit(1)


def _at_most(limit: int, kind: int) -> int:
    """Return the limit, or the one that this process is already under if that is lower."""
    _, ceiling = resource.getrlimit(kind)
    return limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
