"""Talks to a student's process, and takes each reply as bounded plain data."""

import base64
import contextlib
import json
import queue
import threading
from collections.abc import Sequence
from typing import Any

from course.checking import wire
from course.checking.calling import Outcome
from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.isolation.launchers import SECONDS_TO_START, Launcher
from d3pm_solutions.grading.isolation.limits import POLL_SECONDS, Limits, Stopped, Watch
from d3pm_solutions.grading.repair.own_files import Folder

_KILLED = -9  # the exit code after SIGKILL, which is how a machine that lacks memory ends a process


class Relay:
    """One process. After `ask` has raised `Stopped`, the process is gone."""

    def __init__(
        self, launcher: Launcher, limits: Limits, modules: Sequence[str], folder: Folder, seed: int
    ) -> None:
        task = {"modules": list(modules), "confined": launcher.confined}
        self._limits, self._process = limits, launcher.launch(task)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._open = True
        self.stand_ins: set[str] = set()  # that the code has used
        # A thread, since a process that stops reading or writing must not hold up the grader.
        threading.Thread(target=self._exchange, daemon=True).start()
        inside = {
            "memory": limits.memory_mb * MB,
            "disk": limits.disk_mb * MB,
            "seconds": int(10 * limits.seconds_a_test) + 60,  # in case the grader itself is killed
        }
        self._send(
            do="start",
            files={str(p): base64.b64encode(data).decode() for p, data in folder.files.items()},
            folder=str(folder.here),
            seed=seed,
            limits=inside,
        )
        try:
            started = self._replies.get(timeout=SECONDS_TO_START)
        except queue.Empty:
            started = b""
        if not started.startswith(b"\t"):  # none of the student's code has run, so it is no mark
            self.close()
            cause = started.decode(errors="replace").strip() or "no cause was given"
            raise OSError(f"the process that runs students' code did not start: {cause}")
        self._watch = Watch(self._process.tree, limits)

    @property
    def seconds(self) -> float:
        return self._watch.seconds

    def ask(self, **request: Any) -> Outcome:
        self._send(**request)
        try:
            return self._reply()
        except Stopped as stop:
            if self.close() == _KILLED and stop.breach == "ended":
                raise Stopped("killed") from stop
            raise

    def close(self) -> int | None:
        """Returns the process's exit code, the first time."""
        if not self._open:
            return None
        self._open = False
        exit_code = self._process.end()
        self._requests.put(b"")
        return exit_code

    def _send(self, **request: Any) -> None:
        self._requests.put(json.dumps(request).encode() + b"\n")

    def _reply(self) -> Outcome:
        self._watch.resume()
        deadline, line = self.seconds + self._limits.seconds, None
        while line is None:
            with contextlib.suppress(queue.Empty):
                line = self._replies.get(timeout=POLL_SECONDS)
            # After a reply too, so that a limit is blamed on the request that broke it.
            self._watch.look(waiting=line is None)
            if self.seconds > deadline:
                raise Stopped("time")
        if not line:
            raise Stopped("ended")
        used, _tab, outcome = line.partition(b"\t")
        self.stand_ins.update(filter(None, used[:200].decode(errors="replace").split(",")))
        try:
            return wire.load_outcome(outcome)
        except ValueError as error:
            raise Stopped("garbled") from error

    def _exchange(self) -> None:
        process = self._process
        with contextlib.suppress(OSError, ValueError), process.requests, process.replies:
            while request := self._requests.get():
                process.requests.write(request)
                process.requests.flush()
                self._replies.put(process.replies.readline(wire.MAX_BYTES + 1))
        self._replies.put(b"")
