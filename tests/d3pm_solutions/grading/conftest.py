from contextlib import closing

import pytest

from d3pm_solutions.grading.isolation.launchers import launcher
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.marking.shell import Conditions


@pytest.fixture(scope="session")
def conditions():
    """One sandbox for all the tests, as one serves a whole class, with limits that are soon met."""
    limits = Limits(seconds=1.5, memory_mb=512, disk_mb=8)
    with closing(launcher(limits)) as processes:
        yield Conditions(processes, limits, seed=7)
