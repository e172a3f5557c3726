"""Uses fewer threads while other programs have some of the cores.

PyTorch's threads wait for each other after every operation. If one of them has to share its core,
they all wait for it, and fewer threads would be faster.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import torch

_WINDOW = 0.2  # seconds of steps between two decisions
_PATIENCE = 5.0  # seconds between two trials of another count
_MISSED = 0.35  # of a core: less than this is no sign of another program


class Threads:
    """Tries fewer threads only when the present ones lack cores, and keeps the faster count."""

    def __init__(self, on_cpu: bool) -> None:
        self._most = torch.get_num_threads()
        self._adapts = on_cpu and self._most > 1
        self._steps, self._seconds, self._busy = 0, 0.0, 0.0
        self._before: tuple[int, float] | None = None  # during a trial, the last count and its pace
        self._next_trial = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if torch.get_num_threads() != self._most:
            torch.set_num_threads(self._most)

    @contextmanager
    def step(self) -> Iterator[None]:
        began, busy = time.perf_counter(), time.process_time()
        yield
        self._steps += 1
        self._seconds += time.perf_counter() - began
        self._busy += time.process_time() - busy
        if self._adapts and self._seconds >= _WINDOW:
            self._decide(self._seconds / self._steps, self._busy / self._seconds)
            self._steps, self._seconds, self._busy = 0, 0.0, 0.0

    def _decide(self, pace: float, cores: float) -> None:
        threads, now = torch.get_num_threads(), time.perf_counter()
        if self._before:
            if pace > self._before[1]:
                torch.set_num_threads(self._before[0])
                self._next_trial = now + _PATIENCE
            elif threads < self._before[0]:  # it would only find the same again
                self._next_trial = now + _PATIENCE
            self._before = None
        elif now >= self._next_trial:
            is_starved = threads > 1 and cores < threads - _MISSED
            other = min(max(1, round(cores)), threads - 1) if is_starved else self._most
            if other != threads:
                self._before = threads, pace
                torch.set_num_threads(other)
