"""Runs statements and calls as the grader asks, and relays each outcome. It judges nothing."""

import __future__

import ast
import base64
import contextlib
import importlib
import json
import linecache
import math
import numbers
import os
import random
import sys
import types
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random
import numpy.testing

from course.checking import wire
from course.checking.calling import Call, LocalAnswer, Outcome
from d3pm_solutions.grading.inside import surroundings


def serve(incoming: int, outgoing: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    session = _Session()
    with os.fdopen(incoming, "rb") as requests, os.fdopen(outgoing, "wb") as replies:
        for line in requests:
            request = json.loads(line)
            outcome = getattr(session, request.pop("do"))(**request) or Outcome("nothing")
            if os.getpid() != session.pid:  # the student's code forked, and one reply is due
                break
            replies.write(wire.dumps(outcome).encode() + b"\n")
            replies.flush()
    os._exit(0)  # without waiting for any thread that the student's code started


class _Session:
    """Its public methods are the requests."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.namespace: dict[str, Any] = {}

    def start(self, modules: list[str], files: dict[str, str], limits: dict[str, Any]) -> None:
        for module in modules:
            importlib.import_module(module)
        for name, content in files.items():
            with contextlib.suppress(OSError):  # it then fails the code that wants it, and no other
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(base64.b64decode(content))
        sys.path.append(str(Path.cwd()))  # last, so that no file of the student's hides a library
        surroundings.furnish()
        surroundings.limit(**limits)
        self.restore_libraries = surroundings.remember_libraries()

    def reset(self, seed: int) -> None:
        self.restore_libraries()
        sys.modules["__main__"] = types.ModuleType("__main__")
        self.namespace = vars(sys.modules["__main__"])
        # An answer that ignores the generator that it is given still gets the same mark each time.
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
            torch.set_default_dtype(torch.float32)

    def run(self, code: str) -> Outcome:
        name = f"<statement {len(linecache.cache)}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        return self._observe(lambda: exec(_compile(code, name, "exec"), self.namespace))

    def call(self, name: str, call: str) -> Outcome:
        if name not in self.namespace:
            return Outcome("error", text=f"NameError: name {name!r} is not defined")
        return LocalAnswer(self.namespace[name], math.inf).run(wire.load_call(call))

    def test(self, code: str) -> Outcome:
        """An instructor's own test. Its lines are in no cache, so no error message quotes them."""
        self.restore_libraries()
        return self._observe(partial(last_value, code, self.namespace))

    def _observe(self, action: Callable[[], Any]) -> Outcome:
        # LocalAnswer tells the student's frames by the globals of the function that it is given.
        within = eval("lambda action: lambda: action()", self.namespace)
        return LocalAnswer(within(action), math.inf).run(Call({}))


def last_value(code: str, namespace: dict[str, Any]) -> float | None:
    """Runs a test cell. As in nbgrader, a number at its end is partial credit; here False is 0."""
    tree = ast.parse(code)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(_compile(tree, "<test>", "exec"), namespace)
    if not isinstance(last, ast.Expr):
        return None
    value = eval(_compile(ast.Expression(last.value), "<test>", "eval"), namespace)
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool):
        return None if value else 0.0
    return float(value) if isinstance(value, numbers.Real) else None


def _compile(code: Any, name: str, mode: str) -> types.CodeType:
    # A name that appears only in an annotation then need not exist.
    return compile(code, name, mode, __future__.annotations.compiler_flag, dont_inherit=True)
