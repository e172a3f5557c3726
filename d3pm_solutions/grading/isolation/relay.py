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
from d3pm_solutions.grading.isolation.launchers import Launcher
from d3pm_solutions.grading.isolation.limits import POLL_SECONDS, Limits, Stopped, Watch
from d3pm_solutions.grading.repair.own_files import Folder

_SECONDS_TO_START = 600


class Relay:
    """One process. After `ask` has raised `Stopped`, the process is gone."""

    def __init__(
        self, launcher: Launcher, limits: Limits, modules: Sequence[str], folder: Folder, seed: int
    ) -> None:
        self._limits, self._process = limits, launcher.launch(modules)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._open = True
        # A thread, since a process that stops reading or writing must not hold up the grader.
        threading.Thread(target=self._exchange, daemon=True).start()
        inside = {
            "memory": limits.memory_mb * MB,
            "disk": limits.disk_mb * MB,
            # Outside a sandbox, this limit would count all of the instructor's processes too.
            "processes": 8 * limits.processes if launcher.sandboxed else None,
            "seconds": int(10 * limits.seconds_a_test) + 60,  # in case the grader itself is killed
        }
        self._send(
            do="start",
            modules=list(modules),
            files={str(p): base64.b64encode(data).decode() for p, data in folder.files.items()},
            folder=str(folder.here),
            seed=seed,
            sandboxed=launcher.sandboxed,
            limits=inside,
        )
        try:
            started = self._replies.get(timeout=_SECONDS_TO_START)
        except queue.Empty:
            started = b""
        if not started:  # no code of the student's has run, so this must not become their mark
            self.close(force=True)
            raise OSError("the process that runs students' code did not start")
        self._watch = Watch(self._process.pid, limits)

    @property
    def seconds(self) -> float:
        return self._watch.seconds

    def ask(self, **request: Any) -> Outcome:
        self._send(**request)
        try:
            return self._reply()
        except Stopped:
            self.close(force=True)
            raise

    def close(self, force: bool = False) -> None:
        if self._open:
            self._open = False
            self._requests.put(b"")
            self._process.end(force)

    def _send(self, **request: Any) -> None:
        self._requests.put(json.dumps(request).encode() + b"\n")

    def _reply(self) -> Outcome:
        self._watch.resume()
        deadline, line = self.seconds + self._limits.seconds, None
        while line is None:
            with contextlib.suppress(queue.Empty):
                line = self._replies.get(timeout=POLL_SECONDS)
            self._watch.poll(waiting=line is None)
            if line is None and self.seconds > deadline:
                raise Stopped("time")
        if not line:
            raise Stopped("ended")
        try:
            return wire.load_outcome(line)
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
