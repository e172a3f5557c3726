"""How much a student's code may use, and the watch that holds it to that."""

import contextlib
import sys
import time
from dataclasses import dataclass
from typing import Any, Literal

import psutil

from d3pm_solutions.grading.intake.files import MB

Breach = Literal["time", "memory", "processes", "ended", "garbled"]

POLL_SECONDS = 0.1
# Where the system does not say, a process with less than this share of a core is taken to sleep.
_IDLE_SHARE = 0.015


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0  # for one cell or one call
    memory_mb: int = 2048
    disk_mb: int = 64
    processes: int = 32

    @property
    def seconds_a_test(self) -> float:
        return 12 * self.seconds


class Stopped(Exception):
    """The student's process is no more, for this reason."""

    def __init__(self, breach: Breach) -> None:
        super().__init__(breach)
        self.breach = breach


@dataclass(frozen=True)
class Usage:
    """Of a tree of processes, at one moment."""

    cpu: dict[int, float]  # by process
    memory: list[int]
    threads: int
    awake: bool  # whether any thread is running, or queueing to; always True except on Linux


def usage(pid: int) -> Usage:
    cpu, memory, threads, awake = {}, [], 0, sys.platform != "linux"
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu[process.pid] = sum(process.cpu_times()[:2])
                memory.append(process.memory_info().rss)
                threads += process.num_threads()
                awake = awake or any(map(_is_awake, process.threads()))
    return Usage(cpu, memory, threads, awake)


def _is_awake(thread: Any) -> bool:
    return psutil.Process(thread.id).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Watch:
    """Charges a tree of processes its processor time, and the time that it spends asleep.

    Waiting for a core is free, so that a busy machine gives the same marks as a quiet one.
    """

    def __init__(self, pid: int, limits: Limits) -> None:
        self._pid, self._limits = pid, limits
        first = usage(pid)
        self._cpu, self._libraries = first.cpu, max(first.memory, default=0)
        self._asleep, self._polled = 0.0, time.monotonic()
        self.resume()

    @property
    def seconds(self) -> float:
        return sum(self._cpu.values()) + self._asleep

    def resume(self) -> None:
        """Call as a request is sent: until then the process was waiting for the grader."""
        self._second_began, self._seconds_before = time.monotonic(), self.seconds

    def poll(self, waiting: bool) -> None:
        """Raises `Stopped` past any limit but time. `waiting` says that no reply has come yet."""
        now = time.monotonic()
        if now - self._polled < POLL_SECONDS:
            return
        self._polled, found = now, usage(self._pid)
        self._cpu |= found.cpu
        most = self._limits.processes
        if len(found.memory) > most or found.threads > 8 * most:
            raise Stopped("processes")
        # Forked processes share the libraries' pages, which each of them reports as its own.
        if (
            sum(max(0, size - self._libraries) for size in found.memory)
            > self._limits.memory_mb * MB
        ):
            raise Stopped("memory")
        # Fixed amounts, not the time that has passed, in case the whole machine was suspended.
        if waiting and not found.awake:
            self._asleep += POLL_SECONDS
        if now - self._second_began >= 1:
            self._asleep += self.seconds - self._seconds_before < _IDLE_SHARE
            self.resume()
