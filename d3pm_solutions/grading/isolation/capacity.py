"""How many students can be graded at once. In a container, the host's size would mislead."""

import math
import os
import sys
from pathlib import Path

import psutil

from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.isolation.limits import Limits

_CGROUP = Path("/sys/fs/cgroup")


def default_jobs(limits: Limits) -> int:
    """One a core, as far as there is memory for each student to use all of theirs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    # The first file of each pair is that of cgroups version 2, and the second that of version 1.
    quota = _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if len(quota) == 2:
        cores = min(cores, math.ceil(quota[0] / quota[1]))
    memory = min([memory, *(_numbers("memory.max") or _numbers("memory/memory.limit_in_bytes"))])
    return max(1, min(cores, memory // ((limits.memory_mb + 1024) * MB), 16))


def _numbers(*names: str) -> list[int]:
    """Empty if a file is absent, or says that there is no limit."""
    try:
        words = [word for name in names for word in (_CGROUP / name).read_text("ascii").split()]
    except OSError:
        return []
    return list(map(int, words)) if all(map(str.isdigit, words)) else []
