import functools
import os
import sys
from pathlib import Path

# Tests run side by side, and so do the kernels that they start.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# They start hundreds of Python processes, so each should start quickly.
os.environ["PYTHONPATH"] = str(Path(__file__).parent / "support/quick_start")
sys.path.insert(0, os.environ["PYTHONPATH"])
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import nbgrader.api
from hypothesis import HealthCheck, settings

# For each new gradebook, nbgrader would start a process to ask this again.
nbgrader.api.get_alembic_version = functools.cache(nbgrader.api.get_alembic_version)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=2, help="seeds to try each hidden check on")
