"""Picks the statements that a test depends on, so that nothing else is run.

Each test gets a program of its own. That is why a slow demonstration costs no time, why a crash
costs no other answer, and why two answers may each have a helper of the same name.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from d3pm_solutions.grading.masters import MasterCell
from d3pm_solutions.grading.repair.statements import ANY_NAME, Kind, Statement
from d3pm_solutions.grading.repair.timeline import Step, Timeline, subjects


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]
    needed: frozenset[Step]  # the rest only share a cell with the answer
    names: frozenset[str]


def program(timeline: Timeline, test: MasterCell, counted: dict[str, int], whole: bool) -> Program:
    """The code that `test` needs, given the cell that counts for each answer.

    It is the notebook as it stands at the test, run from the top. With `whole`, functions that the
    student added further down are in force too, as they are for one who runs cells out of order.
    """
    about = subjects(test, timeline.master)
    homes = {counted[name] for name in about if name in counted}
    homes |= {at for name in about if name not in counted for at in _home(timeline, name)}
    end = timeline.tested_at([test], int(max(homes, default=-1)))
    steps = [step for step in timeline.steps if _stands(step, timeline, counted)]

    def in_time(step: Step) -> bool:
        late = whole and step.own and step.statement.kind == "function"
        return step.at <= end or (late and timeline.cells[int(step.at)].role != "answer")

    names = {*about, *test.judged.values(), *_reads(test.own_tests)}
    needed = {step for step in steps if step.at <= end and _always_runs(step)}
    while True:
        names |= _reads(step.statement for step in needed)
        found = {step for name in names for step in _making(name, steps, in_time, counted)}
        if found <= needed:
            break
        needed |= found
    beside = {s for s in steps if s.at in homes and not (s.statement.uses_kit or s.statement.blank)}
    chosen = needed | beside
    return Program(tuple(s for s in steps if s in chosen), frozenset(needed), frozenset(names))


def _home(timeline: Timeline, name: str) -> list[int]:
    return timeline.places_of(timeline.master.answers[name])[-1:]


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
    kind = step.statement.kind
    given = step.locked and kind == "other"
    return (
        given
        or kind == "setting"
        or (ANY_NAME in step.statement.binds and (step.own or step.locked))
    )


def _making(
    name: str, steps: list[Step], in_time: Callable[[Step], bool], counted: dict[str, int]
) -> list[Step]:
    """The statements that give `name` its value, even if it first gets one further down."""
    binding = [step for step in steps if name in step.statement.binds]
    # A name may also get its value from `global name` in a function that the student calls.
    setters = [step for step in steps if name in step.statement.changes and step.own]
    if setters and not binding:
        return [s for s in steps if in_time(s) and _may_change(s, name, {"other"}, steps)]
    if not binding:
        return []
    first = counted.get(name, binding[0].at)
    kinds = {step.statement.kind for step in binding}
    return [
        step
        for step in steps
        if (in_time(step) or step.at <= first)
        and (name in step.statement.binds or _may_change(step, name, kinds, steps))
    ]


def _may_change(step: Step, name: str, kinds: set[Kind], steps: list[Step]) -> bool:
    statement = step.statement
    if statement.kind != "other" or kinds == {"import"}:
        return False
    if name in statement.changes:
        return True
    if "other" not in kinds or not step.own:
        return False
    # Whatever the student does with data, by itself or through their functions, may alter it.
    reached, count = set(statement.reads), 0
    while count < len(reached):
        count = len(reached)
        called = (s.statement for s in steps if s.statement.kind == "function")
        reached |= _reads(function for function in called if function.binds & reached)
    return name in reached


def _reads(found: Iterable[Statement]) -> set[str]:
    return {name for statement in found for name in statement.reads}
