"""How many CPUs this process may use."""

import math
import os
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # cgroup v2, then v1


def cpu_limit(cgroup: Path = _CGROUP) -> int:
    """The container's limit, where `os.cpu_count()` would give the whole node's CPUs."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return min(visible, math.ceil(quota / period))
    return visible


def use_one_blas_thread() -> None:
    """There is a process for each CPU already. This holds for children, and here if NumPy is not loaded yet."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
