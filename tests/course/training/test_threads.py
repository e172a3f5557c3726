"""The choice of threads, against a made-up clock. `benchmarks/busy.py` times the real thing."""

import pytest
import torch

from course.training import threads


class Machine:
    """A step is 40 ms of work. Threads without a core of their own make it three times as slow."""

    def __init__(self, monkeypatch):
        self.free, self.threads, self.wall, self.busy, self.used = 4, 4, 0.0, 0.0, []
        monkeypatch.setattr(torch, "get_num_threads", lambda: self.threads)
        monkeypatch.setattr(torch, "set_num_threads", lambda n: setattr(self, "threads", n))
        monkeypatch.setattr(threads, "time", self)

    def perf_counter(self):
        return self.wall

    def process_time(self):
        return self.busy

    def train(self, chooser, seconds):
        self.used, end = [], self.wall + seconds
        while self.wall < end:
            with chooser.step():
                took = 0.04 / self.threads if self.threads <= self.free else 0.12 / self.free
                self.wall += took
                self.busy += took * min(self.threads, self.free)
            self.used.append(self.threads)


@pytest.fixture
def machine(monkeypatch):
    return Machine(monkeypatch)


def test_an_idle_machine_keeps_all_its_threads(machine):
    with threads.Threads(on_cpu=True) as chooser:
        machine.train(chooser, 60)
    assert set(machine.used) == {4}


@pytest.mark.parametrize("free", [1, 2, 3])
def test_threads_give_way_to_other_programs_and_come_back(free, machine):
    with threads.Threads(on_cpu=True) as chooser:
        machine.free = free
        machine.train(chooser, 60)
        assert machine.used.count(free) > 0.95 * len(machine.used)
        machine.free = 4
        machine.train(chooser, 7)
        assert machine.threads == 4
        machine.free = free
        machine.train(chooser, 7)
        assert machine.threads == free
    assert machine.threads == 4
