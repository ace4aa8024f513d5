"""Landlock: a program reads only its toolchain's files, and writes only in its own folder."""

from __future__ import annotations

import os
import site
import struct
import sys
import sysconfig
from pathlib import Path

from .kernel import call, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << n for n in range(6))
_MAKE_DIR, _MAKE_FILE, _MOVE, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_WRITE = _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _MOVE | _TRUNCATE
_FILE_RIGHTS = _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # Later versions know at least 15.
_SYSTEM_FILES = ("/etc/ld.so.cache", "/dev/urandom", "/usr/share/zoneinfo")
_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")


def create_ruleset(folder: Path, readable: list[Path], *, may_execute: bool = False) -> int:
    """Return a descriptor of the rules, for each forked program to put on itself."""
    version = call(libc.syscall, _CREATE_RULESET, None, 0, 1)
    known = (1 << _RIGHTS_BY_VERSION.get(version, 15)) - 1
    ruleset = call(libc.syscall, _CREATE_RULESET, struct.pack("=Q", known), 8, 0)
    read = _READ | _EXECUTE * may_execute
    grants = dict.fromkeys([*readable, *map(Path, _SYSTEM_LIBRARIES + _SYSTEM_FILES)], read)
    grants.update({Path(os.devnull): _READ | _WRITE, folder: read | _WRITE})
    for path, rights in grants.items():
        if path.exists():
            descriptor = os.open(path, os.O_PATH)
            allowed = rights & known & (known if path.is_dir() else _FILE_RIGHTS)
            call(libc.syscall, _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
            os.close(descriptor)
    return ruleset


def restrict_self(ruleset: int) -> None:
    call(libc.syscall, _RESTRICT_SELF, ruleset, 0)


def interpreter_paths() -> list[Path]:
    # Not sys.path: an editable install puts a whole project there, with its secrets.
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    shared_objects = Path(sys.base_prefix, "lib")
    return [*map(Path, libraries), shared_objects]
