"""Linux calls that the standard library lacks."""

from __future__ import annotations

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any

libc = ctypes.CDLL(None, use_errno=True)

_SET_PARENT_DEATH_SIGNAL, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 22, 38
_CAPABILITY_VERSION_3 = 0x20080522
EXECVE = {"x86_64": 59, "aarch64": 221}


def call(function: Any, *arguments: object) -> int:
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def give_up_privileges() -> None:
    """Drop root's powers, which include raising its own limits. Forked children inherit this."""
    call(libc.capset, struct.pack("=Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    call(libc.prctl, _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)


def die_with_parent(parent: int) -> None:
    call(libc.prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


def install_filter(instructions: bytes) -> None:
    address = ctypes.cast(ctypes.c_char_p(instructions), ctypes.c_void_p).value
    call(libc.prctl, _SET_SECCOMP, 2, struct.pack("HP", len(instructions) // 8, address), 0, 0)


def prepare_execution(
    arguments: Sequence[str], environment: Sequence[str], ticket: Sequence[int]
) -> Callable[[], object]:
    """Return a call of execve that shows the filter its ticket, in the arguments that are spare."""
    argv, envp = (
        (ctypes.c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))
        for texts in (arguments, environment)
    )
    number = EXECVE.get(os.uname().machine)
    if sys.platform != "linux" or number is None:  # There is no filter here.
        return lambda: call(libc.execve, argv[0], argv, envp)
    return lambda: call(libc.syscall, number, argv[0], argv, envp, *ticket)
