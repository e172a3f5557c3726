"""The two things that a launcher starts a process for: to run a notebook, and to be probed."""

import json
import os
import socket
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

Task = dict[str, Any]  # {"modules": [...], "confined": bool}, or {"probe": the probe's arguments}


def prepared(task: Task) -> Callable[[int, int], None]:
    """Loads what the task needs. Returns the function that does it, given its two descriptors."""
    if "probe" in task:
        return partial(_probe, **task["probe"])
    from d3pm_solutions.grading.inside import serving, surroundings

    return partial(serving.serve, surroundings.prepare(task["modules"], task["confined"]))


def _probe(_incoming: int, outgoing: int, private: list[str], outside: str, port: int) -> None:
    """Tries what every answer needs, and what none may do. Replies with what worked."""
    attempts: list[tuple[str, Callable[[], object]]] = [
        ("import", lambda: import_module("numpy")),
        ("own folder", lambda: Path("probe").write_bytes(b"")),
        *(("read", Path(path).read_bytes) for path in private),
        ("write", lambda: Path(outside).write_bytes(b"")),
        ("connect", lambda: socket.create_connection(("127.0.0.1", port), 60).close()),
    ]
    worked = []
    for name, attempt in attempts:
        try:
            attempt()
        except (OSError, ImportError):
            continue
        worked.append(name)
    os.write(outgoing, json.dumps(worked).encode() + b"\n")
