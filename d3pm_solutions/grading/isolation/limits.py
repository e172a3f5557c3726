"""How much a student's code may use, and the watch that holds it to that."""

import time
from dataclasses import dataclass
from typing import Literal

from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.isolation.usage import Tree, Usage, root_memory, usage

Breach = Literal["time", "memory", "disk", "processes", "ended", "killed", "garbled"]

POLL_SECONDS = 0.1
_PAUSE_SECONDS = 5  # after a longer gap between two looks, the whole machine was suspended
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


class Watch:
    """Charges a tree of processes its processor time, and the time that it spends asleep.

    Sleep is the time on the clock, less what the kernel says was spent running or queueing for a
    core. So neither the machine's load nor how often the watch gets to look changes the charge.
    """

    def __init__(self, tree: Tree, limits: Limits) -> None:
        self._tree, self._limits = tree, limits
        first = usage(tree)
        self._cpu, self._queued, self._files = dict(first.cpu), dict(first.queued), first.disk
        self._libraries = max([root_memory(tree), *first.memory])
        self._asleep, self._last = 0.0, first
        self.resume()

    @property
    def seconds(self) -> float:
        return sum(self._cpu.values()) + self._asleep

    def resume(self) -> None:
        """Call as a request is sent: until then the process was waiting for the grader."""
        self._looked = self._since = time.monotonic()
        self._busy_before, self._seen_asleep = self._busy, 0.0

    def look(self, waiting: bool) -> None:
        """Raises `Stopped` past any limit but time. `waiting` says that no reply has come yet."""
        now, found, limits = time.monotonic(), usage(self._tree), self._limits
        self._cpu |= found.cpu
        self._queued |= found.queued
        if len(found.memory) > limits.processes or found.threads > 8 * limits.processes:
            raise Stopped("processes")
        # Forked processes share the libraries' pages, which each of them reports as its own.
        if sum(max(0, size - self._libraries) for size in found.memory) > limits.memory_mb * MB:
            raise Stopped("memory")
        if found.disk - self._files > limits.disk_mb * MB:
            raise Stopped("disk")
        if now - self._looked > _PAUSE_SECONDS:
            self.resume()
        elif waiting:
            self._count_sleep(now, found)
        self._last = found

    @property
    def _busy(self) -> float:
        return sum(self._cpu.values()) + sum(self._queued.values())

    def _count_sleep(self, now: float, found: Usage) -> None:
        """Sleep is charged one look late, in case the reply was on its way to the grader."""
        self._asleep += self._seen_asleep
        self._seen_asleep, self._looked = 0.0, now
        elapsed, busy = now - self._since, self._busy - self._busy_before
        awake = found.awake
        # A thread that ends takes its last waits with it, and they must not pass for sleep.
        if self._last.queued.keys() - found.queued.keys() and (awake or self._last.awake):
            self._since, self._busy_before = now, self._busy
        # The kernel adds a wait to its figures only once the wait is over.
        elif awake is False or (awake is None and elapsed >= 1):
            if awake is False or busy < _IDLE_SHARE * elapsed:
                self._seen_asleep = max(0, elapsed - busy)
            self._since, self._busy_before = now, self._busy
