"""Runs cells and calls as the grader asks, and relays each outcome. It judges nothing."""

import base64
import contextlib
import json
import math
import os
import random
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell

from course.checking import wire
from course.checking.calling import LocalAnswer, Outcome, raised
from d3pm_solutions.grading.inside import stand_ins, surroundings
from d3pm_solutions.grading.inside.instructors_test import run_test


def serve(shell: InteractiveShell, incoming: int, outgoing: int) -> None:
    """A reply is one line: the stand-ins that the request used, a tab, and the outcome."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    session = _Session(shell)
    with os.fdopen(incoming, "rb") as requests, os.fdopen(outgoing, "wb") as replies:
        for line in requests:
            request = json.loads(line)
            obey = partial(getattr(session, request.pop("do")), **request)
            outcome = stand_ins.with_colab_if_needed(obey, request.get("code", ""))
            if os.getpid() != session.pid:  # the student's code forked, and one reply is due
                break
            used = ",".join(dict.fromkeys(stand_ins.used))
            stand_ins.used.clear()
            replies.write(f"{used}\t{wire.dumps(outcome)}\n".encode())
            replies.flush()
    os._exit(0)  # without waiting for any thread that the student's code started


class _Session:
    """Its public methods are the requests."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.pid, self._shell = os.getpid(), shell
        self._answers: dict[str, Any] = {}  # what each answer's name held after the last cell

    def start(
        self, files: dict[str, str], folder: str, seed: int, limits: dict[str, Any]
    ) -> Outcome:
        for name, content in files.items():
            with contextlib.suppress(OSError):  # it then fails the code that wants it, and no other
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(base64.b64decode(content))
        with contextlib.suppress(OSError):
            Path(folder).mkdir(parents=True, exist_ok=True)
            os.chdir(folder)
        # An answer that ignores the generator that it is given still gets the same mark each time.
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
        self._restore_libraries = surroundings.remember_libraries()
        surroundings.furnish()
        surroundings.limit(**limits)
        return Outcome("nothing")

    def run(self, code: str, answers: list[str], protected: list[str]) -> Outcome:
        """Runs a cell. The outcome's `changed` lists the answers that it gave a new value.

        A `protected` answer keeps its function if the cell puts something else under its name.
        """
        namespace = self._shell.user_ns
        result = self._shell.run_cell(code, store_history=True)
        for name in protected:
            if callable(self._answers.get(name)) and not callable(namespace.get(name)):
                namespace[name] = self._answers[name]
        error = result.error_before_exec or result.error_in_exec
        outcome = raised(error, namespace) if error else Outcome("nothing")
        before, self._answers = self._answers, {name: namespace.get(name) for name in answers}
        changed = (name for name in answers if self._answers[name] is not before.get(name))
        return replace(outcome, changed=tuple(changed))

    def call(self, name: str, call: str) -> Outcome:
        if name not in self._shell.user_ns:
            return Outcome("error", text=f"NameError: name {name!r} is not defined")
        return LocalAnswer(self._shell.user_ns[name], math.inf).run(wire.load_call(call))

    def test(self, code: str) -> Outcome:
        """An instructor's own test. Its lines are in no cache, so no error message quotes them."""
        self._restore_libraries()
        return run_test(code, self._shell.user_ns, self._shell.transform_cell)
