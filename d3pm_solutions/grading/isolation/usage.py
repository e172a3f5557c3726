"""Measures a student's processes: from /proc on Linux, where that is quick, and else by psutil."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from d3pm_solutions.grading.inside.footprint import descendants, disk_bytes, listed, read

_HAS_PROC = all(Path("/proc/thread-self", name).exists() for name in ("children", "schedstat"))
_MOST_MEASURED = 1000  # processes, which is far past the limit


@dataclass(frozen=True)
class Tree:
    """A process and its descendants, and their folder if nothing else limits its size."""

    root: int
    folder: Path | None
    is_root_ours: bool = False  # then it runs no student's code, and is not measured


@dataclass
class Usage:
    """Of a tree, at one moment. Times are in seconds, and sizes in bytes."""

    cpu: dict[int, float] = field(default_factory=dict)  # by process
    queued: dict[int, float] = field(default_factory=dict)  # for a core, by thread
    memory: list[int] = field(default_factory=list)  # of each living process
    threads: int = 0
    disk: int = 0
    awake: bool | None = None  # whether a thread runs or queues; None if the system does not say


def usage(tree: Tree) -> Usage:
    found = _from_proc(tree) if _HAS_PROC else _from_psutil(tree)
    found.disk = disk_bytes(tree.folder, list(found.cpu))
    return found


def root_memory(tree: Tree) -> int:
    try:
        return psutil.Process(tree.root).memory_info().rss
    except psutil.Error:
        return 0


def _from_proc(tree: Tree) -> Usage:
    found, tick, page = Usage(awake=False), os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    for pid in [tree.root, *descendants(tree.root, _MOST_MEASURED)][tree.is_root_ours :]:
        if not (fields := _status(f"/proc/{pid}")):
            continue
        found.cpu[pid] = (int(fields[11]) + int(fields[12])) / tick
        if fields[0] == b"Z" and fields[17] == b"1":  # ended, with all of its threads
            continue
        found.memory.append(int(fields[21]) * page)
        for thread in listed(f"/proc/{pid}/task"):
            found.threads += 1
            folder = f"/proc/{pid}/task/{thread}"
            state = (fields if int(thread) == pid else _status(folder))[:1]
            found.awake = found.awake or state in ([b"R"], [b"D"])
            if times := read(f"{folder}/schedstat").split():
                found.queued[int(thread)] = int(times[1]) / 1e9
    return found


def _status(folder: str) -> list[bytes]:
    """The fields of a process's or a thread's `stat`, from its state on."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def _from_psutil(tree: Tree) -> Usage:
    found = Usage()
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(tree.root)
        for process in [root, *root.children(recursive=True)][tree.is_root_ours :]:
            with contextlib.suppress(psutil.Error), process.oneshot():
                found.cpu[process.pid] = sum(process.cpu_times()[:2])
                found.memory.append(process.memory_info().rss)
                found.threads += process.num_threads()
    return found
