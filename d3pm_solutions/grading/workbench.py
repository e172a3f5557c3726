"""Loads a test's program into a student's process, and offers their functions as `Answer`s."""

import re
from dataclasses import dataclass
from typing import Any

from course.checking import wire
from course.checking.calling import MAX_TEXT, Call, Outcome
from d3pm_solutions.grading.isolation.launchers import Launcher
from d3pm_solutions.grading.isolation.limits import Breach, Limits, Stopped
from d3pm_solutions.grading.isolation.relay import Relay
from d3pm_solutions.grading.repair.programs import Program
from d3pm_solutions.grading.repair.timeline import Step
from d3pm_solutions.messages import _

_OUT_OF_MEMORY = re.compile(
    r"MemoryError|Unable to allocate|can't allocate memory|not enough memory"
)
_OUT_OF_DISK = re.compile(r"No space left on device|File too large")
_MAX_FATAL_STATEMENTS = 8


class Workbench:
    """One notebook's process, which is replaced whenever it dies."""

    def __init__(
        self, launcher: Launcher, limits: Limits, seed: int, torch: bool, files: dict[str, bytes]
    ) -> None:
        self._launcher, self._limits, self._seed = launcher, limits, seed
        self._modules, self._files = ["torch"] if torch else [], files
        self._relay: Relay | None = None
        self._fatal: dict[Step, Breach] = {}  # so that a later test does not wait for them again
        self._stopped: Outcome | None = None
        self._began = 0.0
        # These three are about the program that was loaded last.
        self.failures: dict[Step, Outcome] = {}
        self.limits_met: set[str] = set()
        self.errors: set[str] = set()

    def load(self, program: Program) -> None:
        """Runs the program in an empty namespace. A statement that fails is passed over."""
        self.limits_met, self.errors = set(), set()
        for _attempt in range(_MAX_FATAL_STATEMENTS):
            if self._loaded(program):
                return

    def ask(self, **request: Any) -> Outcome:
        """Once the process has died, every request until the next `load` fails for that cause."""
        if self._stopped:
            return self._stopped
        assert self._relay
        try:
            if self._relay.seconds - self._began > self._limits.seconds_a_test:
                raise Stopped("time")
            outcome = self._relay.ask(**request)
        except Stopped as stop:
            self.close(force=True)
            self._breach, self._stopped = stop.breach, self._outcome_of(stop.breach)
            return self._stopped
        if len(outcome.printed) >= MAX_TEXT:
            self.limits_met.add("output")
        if outcome.kind == "error":
            self.errors.add(outcome.text)
            for limit, pattern in (("memory", _OUT_OF_MEMORY), ("disk", _OUT_OF_DISK)):
                self.limits_met |= {limit} if pattern.search(outcome.text) else set()
        return outcome

    def close(self, force: bool = False) -> None:
        if self._relay:
            self._relay.close(force)
            self._relay = None

    def _loaded(self, program: Program) -> bool:
        self._relay = self._relay or Relay(self._launcher, self._limits, self._modules, self._files)
        self._stopped, self._began, self.failures = None, self._relay.seconds, {}
        self.ask(do="reset", seed=self._seed)
        if self._stopped:  # something that an earlier answer left running
            self.limits_met.clear()
            return False
        if not all(self._survives(step) for step in program.steps):
            return False
        # The student ran the cells in another order if a name was needed above its definition.
        for step, outcome in list(self.failures.items()):
            later = program.steps[program.steps.index(step) + 1 :]
            replaced = any(s.statement.binds & step.statement.binds for s in later)
            again = outcome.text.startswith("NameError") and step in program.needed and not replaced
            if again and not self._survives(step):
                return False
        return True

    def _survives(self, step: Step) -> bool:
        if step in self._fatal:
            self.failures[step] = self._outcome_of(self._fatal[step])
        elif step.statement.error:
            self.failures[step] = Outcome("error", text=step.statement.error)
        elif (outcome := self.ask(do="run", code=step.statement.code)).kind == "nothing":
            self.failures.pop(step, None)
        else:
            self.failures[step] = outcome
            if self._stopped:
                self._fatal[step] = self._breach
        return not self._stopped

    def _outcome_of(self, breach: Breach) -> Outcome:
        self.limits_met.add(breach)
        return (
            Outcome("timeout")
            if breach == "time"
            else Outcome("error", text=told(breach, self._limits))
        )


@dataclass(frozen=True)
class RemoteAnswer:
    """A student's function. A check runs it as an `Answer`, and an instructor's test calls it."""

    bench: Workbench
    name: str

    def run(self, call: Call) -> Outcome:
        return self.bench.ask(do="call", name=self.name, call=wire.dumps(call))

    def neighbour(self, name: str) -> "RemoteAnswer":
        return RemoteAnswer(self.bench, name)

    def __call__(self, *args: Any) -> Any:
        outcome = self.run(Call({f"argument {i}": value for i, value in enumerate(args, start=1)}))
        if outcome.kind not in ("numbers", "text", "nothing"):
            raise AssertionError(outcome.text)
        return outcome.value[()] if outcome.kind == "numbers" else outcome.text or None


def told(limit: str, limits: Limits) -> str:
    """What a student reads about a limit that their code met."""
    sentences = {
        "time": _("Your code was stopped at the time limit of {seconds} seconds."),
        "memory": _("Your code asked for more memory than the limit of {memory} MB."),
        "disk": _("Your code wrote more to disk than the limit of {disk} MB."),
        "output": _("Your code printed more than the output limit, so the output was truncated."),
        "processes": _("Your code was stopped because it started too many processes or threads."),
        "ended": _("Your code made Python exit or crash."),
        "garbled": _("Your code was stopped because it interfered with the link to the grader."),
    }
    sizes = {"seconds": f"{limits.seconds:g}", "memory": limits.memory_mb, "disk": limits.disk_mb}
    return sentences[limit].format(**sizes)
