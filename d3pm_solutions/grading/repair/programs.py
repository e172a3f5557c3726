"""Picks the statements that a test depends on, so that nothing else is run.

Each test gets a program of its own. That is why a slow demonstration costs no time, why a crash
costs no other answer, and why two answers may each have a helper of the same name.
"""

import builtins
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from d3pm_solutions.grading.masters import MasterCell
from d3pm_solutions.grading.repair.statements import ANY_NAME, Statement
from d3pm_solutions.grading.repair.timeline import Step, Timeline, subjects

Reading = Literal["needed", "thorough", "whole"]


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]
    needed: frozenset[Step]  # the rest only share a cell with the answer


def program(
    timeline: Timeline, test: MasterCell, counted: dict[str, int], reading: Reading
) -> Program:
    """The code that `test` needs, given the cell that counts for each answer.

    It is the notebook as it stands at the test, run from the top. A `thorough` reading also runs
    the student's statements that do not seem to matter, since one may act through an alias or a
    decorator. In a `whole` one, functions that the student added further down are in force too, as
    they are for one who runs cells out of order.
    """
    about = subjects(test, timeline.master)
    homes = {counted[name] for name in about if name in counted}
    homes |= {at for name in about if name not in counted for at in _home(timeline, name)}
    end = timeline.tested_at([test], max(homes, default=-1))
    steps = [step for step in timeline.steps if _stands(step, timeline, counted)]
    in_force = {step for step in steps if step.at <= end}
    if reading == "whole":
        added = (step for step in steps if step.own and step.at not in counted.values())
        in_force |= {step for step in added if step.statement.kind == "function"}

    needed = {step for step in in_force if _always_runs(step)}
    if reading == "thorough":
        needed |= {step for step in in_force if step.own and step.statement.may_have_effects}
    waiting = {*about, *test.judged.values(), *_reads([*test.own_tests, *_of(needed)])}
    alters, seen = {step: _alters(step, steps) for step in steps}, set()
    while waiting:
        seen.add(name := waiting.pop())
        due = counted.get(name, _first_made(name, steps, in_force))
        found = [s for s in _making(name, steps, alters) if s in in_force or s.at <= due]
        needed.update(found)
        waiting |= _reads(_of(found)) - seen
    beside = _beside(homes, in_force)
    return Program(tuple(s for s in steps if s in needed or s in beside), frozenset(needed))


def _home(timeline: Timeline, name: str) -> list[int]:
    return timeline.places_of(timeline.master.answers[name])[-1:]


def _beside(homes: set[int], in_force: set[Step]) -> set[Step]:
    """The rest of the answer's own cell, with the imports that it uses, but nothing that draws."""
    quiet = {s for s in in_force if s.statement.modules.isdisjoint(["matplotlib", "course"])}
    rest = {s for s in quiet if s.at in homes and not (s.statement.uses_kit or s.statement.blank)}
    used = _reads(_of(rest))
    return rest | {s for s in quiet if s.statement.kind == "import" and s.statement.binds & used}


def _stands(step: Step, timeline: Timeline, counted: dict[str, int]) -> bool:
    """False for a statement that would take an answer's name away from its definition."""
    statement = step.statement
    for name in statement.binds & counted.keys():
        if not timeline.master.answers[name].answers[name]:
            continue  # an answer that is a variable may be assigned again and again
        wraps = name in statement.reads and statement.kind == "other" and not statement.trial
        if statement.blank or statement.trial or (step.at > counted[name] and not wraps):
            return False
    return True


def _always_runs(step: Step) -> bool:
    statement = step.statement
    binds_anything = ANY_NAME in statement.binds and (step.own or step.locked)
    return (
        binds_anything or statement.kind == "setting" or (step.locked and statement.kind == "other")
    )


def _first_made(name: str, steps: list[Step], in_force: set[Step]) -> float:
    """Where a name first gets a value, which counts even below the test if it has no other."""
    first = next((step for step in steps if name in step.statement.binds), None)
    if first is None or hasattr(builtins, name):
        return -1
    may_have_one = any(ANY_NAME in step.statement.binds for step in in_force)
    return -1 if may_have_one and first.statement.kind == "other" else first.at


def _making(name: str, steps: list[Step], alters: dict[Step, set[str]]) -> list[Step]:
    """The statements that have a say in the value of `name`."""
    kinds = {step.statement.kind for step in steps if name in step.statement.binds}
    # With no binding at all, it may yet get its value from `global name` in a function.
    is_data = "other" in kinds if kinds else any(name in s.statement.changes for s in steps)
    return [
        step
        for step in steps
        if name in step.statement.binds
        or (is_data and name in alters[step])
        or (
            kinds != {"import"}
            and step.statement.kind == "other"
            and name in step.statement.changes
        )
    ]


def _alters(step: Step, steps: list[Step]) -> set[str]:
    """Whatever data the student touches, directly or through their functions, they may alter."""
    if not step.own or step.statement.kind != "other":
        return set()
    functions = [statement for statement in _of(steps) if statement.kind == "function"]
    reached, count = set(step.statement.reads), 0
    while count < len(reached):
        count = len(reached)
        reached |= _reads(function for function in functions if function.binds & reached)
    return reached


def _of(steps: Iterable[Step]) -> list[Statement]:
    return [step.statement for step in steps]


def _reads(found: Iterable[Statement]) -> set[str]:
    return {name for statement in found for name in statement.reads}
