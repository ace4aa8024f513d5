"""The seccomp filter: the system calls that computing needs, and no others.

So there are no sockets, new processes, signals to others, or changes to a file's owner, mode or
times, none of which Landlock covers on every kernel.
"""

from __future__ import annotations

import errno
import os
import struct

from .kernel import EXECVE

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# name:number on x86_64:number on aarch64
_ALWAYS_ALLOWED = """
    read:0:63 write:1:64 close:3:57 lseek:8:62 pread64:17:67 pwrite64:18:68 readv:19:65
    writev:20:66 dup:32:23 dup2:33: dup3:292:24 pipe:22: pipe2:293:59 sendto:44:206
    recvfrom:45:207 getsockname:51:204 poll:7: ppoll:271:73 select:23: pselect6:270:72
    epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232: epoll_pwait:281:22

    stat:4: fstat:5:80 lstat:6: newfstatat:262:79 statx:332:291 access:21: faccessat:269:48
    faccessat2:439:439 readlink:89: readlinkat:267:78 getdents64:217:61 getcwd:79:17 chdir:80:49
    fchdir:81:50 mkdir:83: mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82:
    renameat:264:38 ftruncate:77:46 fsync:74:82 fdatasync:75:83 umask:95:166

    mprotect:10:226 munmap:11:215 brk:12:214 mremap:25:216 madvise:28:233 futex:202:98
    set_robust_list:273:99 rseq:334:293 sched_yield:24:124 sched_getaffinity:204:123
    exit:60:93 exit_group:231:94

    rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139 sigaltstack:131:132 pause:34:
    alarm:37: getitimer:36:102 setitimer:38:103 restart_syscall:219:128 nanosleep:35:101
    clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169
    time:201: times:100:153

    getpid:39:172 getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175 getgid:104:176
    getegid:108:177 uname:63:160 sysinfo:99:179 getrusage:98:165 getrlimit:97:163
    setrlimit:160:164 getrandom:318:278
"""
# What the C library does as an executable starts, and what node's event loop needs.
_ALLOWED_TO_COMMANDS = "arch_prctl:158: set_tid_address:218:96 eventfd2:290:19 capget:125:90"
_ANY_BIT = 0xFFFFFFFF
# Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
_HARMLESS_OPENS = (0o3 | os.O_TRUNC, (0, 1, 2, 1 | os.O_TRUNC, 2 | os.O_TRUNC))
# A call is allowed if (argument & mask) is among the values.
_ALLOWED_IF = {
    "open:2:": (1, *_HARMLESS_OPENS),
    "openat:257:56": (2, *_HARMLESS_OPENS),
    "clone:56:220": (0, 0x10400, (0x10400,)),  # A thread that shares our descriptors.
    "mmap:9:222": (3, 0x21, (0, 0x1, 0x20)),  # Not shared and anonymous, which escapes the limit.
    "prlimit64:302:261": (0, _ANY_BIT, (0,)),  # Our own limits.
    "socketpair:53:199": (1, 0xF, (1,)),  # asyncio needs a stream pair, which reaches nobody.
    "fcntl:72:25": (1, _ANY_BIT, (0, 1, 2, 3, 4, 5, 6, 7, 1030)),  # F_SETOWN could signal others.
    "ioctl:16:29": (1, _ANY_BIT, (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)),  # isatty, flags.
}
# Its arguments are out of a filter's sight. Told that it is missing, libc uses clone instead.
_CLONE3 = 435

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000

_Instruction = tuple[int, int, int, int]  # Operation, jump if true, jump if false, operand.
_ALLOWED: list[_Instruction] = [(_RETURN, 0, 0, _ALLOW)]
_REFUSED: list[_Instruction] = [(_RETURN, 0, 0, _FAIL_WITH | errno.EPERM)]


def new_ticket() -> tuple[int, ...]:
    return struct.unpack("=3I", os.urandom(12))


def build_filter(ticket: tuple[int, ...] = ()) -> bytes:
    """With a ticket, whoever knows it may become an executable, which then no longer knows it."""
    machine = os.uname().machine
    if machine not in _MACHINES:
        raise OSError(f"there is no system call filter for {machine}")
    column, architecture = _MACHINES[machine]
    allowed = _ALWAYS_ALLOWED.split() + _ALLOWED_TO_COMMANDS.split() * bool(ticket)
    rules = dict.fromkeys(allowed, _ALLOWED)
    rules.update({name: _allow_if(*condition) for name, condition in _ALLOWED_IF.items()})
    numbers = {name: name.split(":")[1 + column] for name in rules}
    by_number = {int(numbers[name]): rule for name, rule in rules.items() if numbers[name]}
    by_number[_CLONE3] = [(_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS)]
    if ticket:
        by_number[EXECVE[machine]] = _allow_with(ticket)

    ranges: list[tuple[int, list[_Instruction]]] = []
    for number in range(max(by_number) + 2):
        rule = by_number.get(number, _REFUSED)
        if not ranges or ranges[-1][1] != rule:
            ranges.append((number, rule))
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 1, 0, architecture),
        *_REFUSED,
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        *_search(ranges),
    ]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)


def _search(ranges: list[tuple[int, list[_Instruction]]]) -> list[_Instruction]:
    """Find the call's rule by bisection: installing a filter runs it once for every call number."""
    if len(ranges) == 1:
        return ranges[0][1]
    middle = len(ranges) // 2
    lower = _search(ranges[:middle])
    return [
        (_JUMP_IF_AT_LEAST, len(lower), 0, ranges[middle][0]),
        *lower,
        *_search(ranges[middle:]),
    ]


def _allow_if(argument: int, mask: int, values: tuple[int, ...]) -> list[_Instruction]:
    return [
        (_LOAD, 0, 0, _ARGUMENTS_OFFSET + 8 * argument),
        (_AND, 0, 0, mask),
        *((_JUMP_IF_EQUAL, len(values) - place, 0, value) for place, value in enumerate(values)),
        *_REFUSED,
        *_ALLOWED,
    ]


def _allow_with(ticket: tuple[int, ...]) -> list[_Instruction]:
    """execve has three arguments, and a filter sees six."""
    checks: list[_Instruction] = []
    for argument, part in enumerate(ticket, 3):
        load = (_LOAD, 0, 0, _ARGUMENTS_OFFSET + 8 * argument)
        checks += [load, (_JUMP_IF_EQUAL, 1, 0, part), *_REFUSED]
    return [*checks, *_ALLOWED]
