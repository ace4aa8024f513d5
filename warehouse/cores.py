"""How many cores this process can keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees every core of its host, and only its quota says how many it gets."""
    seen = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([seen, *(math.ceil(quota) for quota in _quotas(root) if quota > 0)])


def _quotas(root: Path) -> Iterator[float]:
    """Yield the cores allowed to our control group and to each group above it."""
    groups = root / "sys/fs/cgroup"
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            ours = Path(name.lstrip("/"))
            for group in (ours, *ours.parents):
                with suppress(OSError, ValueError):  # No such file, or a quota of `max`.
                    if not controllers:
                        quota, period = (groups / group / "cpu.max").read_text().split()
                        yield int(quota) / int(period)
                    elif "cpu" in controllers.split(","):  # The first version of control groups.
                        quota = (groups / "cpu" / group / "cpu.cfs_quota_us").read_text()
                        period = (groups / "cpu" / group / "cpu.cfs_period_us").read_text()
                        yield int(quota) / int(period)
