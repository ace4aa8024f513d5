"""Disks that really fill: small ones in memory, which only one command and its children see."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

_OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]
_MOUNT = """
    while [ "$1" != -- ]; do mount -t tmpfs -o "size=$2m" small "$1" || exit; shift 2; done
    shift; exec "$@"
"""


def with_small_disks(command, megabytes_of):
    """Return a command for which each of these folders is an empty disk of that size."""
    sizes = [str(part) for pair in megabytes_of.items() for part in pair]
    return [*_OWN_MOUNTS, "sh", "-c", _MOUNT, "sh", *sizes, "--", *command]


def can_mount(folder):
    probe = with_small_disks(["true"], {folder: 1})
    return shutil.which("unshare") and not subprocess.run(probe, capture_output=True).returncode


def fill(disk):
    """Take all the room that is left."""
    with (disk / "filler").open("ab") as file:
        while free := shutil.disk_usage(disk).free:
            with suppress(OSError):  # Another writer took some first.
                os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, free)


def clear(disk):
    (disk / "filler").unlink(missing_ok=True)


@contextmanager
def filled(disk):
    fill(disk)
    yield
    clear(disk)
