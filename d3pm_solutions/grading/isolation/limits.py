"""How much a student's code may use, and the watch that holds it to that."""

import contextlib
import time
from dataclasses import dataclass
from typing import Literal

import psutil

from d3pm_solutions.grading.intake.files import MB

Breach = Literal["time", "memory", "processes", "ended", "garbled"]

POLL_SECONDS = 0.05
# A process that gets less than this share of a core for a whole second is waiting, not queueing.
_IDLE_SHARE = 0.015


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0  # for one statement or one call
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


class Watch:
    """Charges a tree of processes its processor time, and the time that it spends asleep.

    Waiting for a core is free, so that a busy machine gives the same marks as a quiet one.
    """

    def __init__(self, pid: int, limits: Limits) -> None:
        self._root, self._limits = psutil.Process(pid), limits
        self._cpu: dict[int, float] = {}
        self._used = self._used_before = self._asleep = 0.0
        self._polled = self._second_began = time.monotonic()
        self._libraries = max(self._measure()[0], default=0)

    @property
    def seconds(self) -> float:
        return self._used + self._asleep

    def resume(self) -> None:
        """Call as a request is sent: until then the process was waiting for the grader."""
        self._second_began, self._used_before = time.monotonic(), self._used

    def poll(self) -> None:
        now = time.monotonic()
        if now - self._polled < POLL_SECONDS:
            return
        self._polled = now
        sizes, threads = self._measure()
        if len(sizes) > self._limits.processes or threads > 8 * self._limits.processes:
            raise Stopped("processes")
        # Forked processes share the libraries' pages, which each of them reports as its own.
        if sum(max(0, size - self._libraries) for size in sizes) > self._limits.memory_mb * MB:
            raise Stopped("memory")
        if now - self._second_began >= 1:
            # One second at most, in case the whole machine was suspended.
            self._asleep += self._used - self._used_before < _IDLE_SHARE
            self.resume()

    def _measure(self) -> tuple[list[int], int]:
        """The memory of each process, and the number of threads in all."""
        try:
            tree = [self._root, *self._root.children(recursive=True)]
        except psutil.Error:
            return [], 0
        sizes, threads = [], 0
        for process in tree:
            with contextlib.suppress(psutil.Error), process.oneshot():
                times = process.cpu_times()
                self._cpu[process.pid] = times.user + times.system
                sizes.append(process.memory_info().rss)
                threads += process.num_threads()
        self._used = sum(self._cpu.values())
        return sizes, threads
