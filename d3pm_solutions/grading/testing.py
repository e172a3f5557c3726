"""Gives one test cell its mark, for one reading of a notebook. Only a positive verdict earns."""

import math
import re
import sys
from dataclasses import replace
from functools import partial
from typing import Any

from course.checking.calling import Call, LocalAnswer, Outcome
from course.checking.cards import verdict_card
from course.checking.verdict import Verdict
from d3pm_solutions import exercises
from d3pm_solutions.definition import Quiz
from d3pm_solutions.grading.inside.serving import last_value
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.masters import Master, MasterCell
from d3pm_solutions.grading.repair.programs import Program
from d3pm_solutions.grading.repair.statements import statements
from d3pm_solutions.grading.repair.timeline import Timeline, subjects
from d3pm_solutions.grading.results import Mark, Note
from d3pm_solutions.grading.workbench import RemoteAnswer, Workbench, told
from d3pm_solutions.hidden import judge
from d3pm_solutions.messages import _

SOLUTIONS = "d3pm_solutions"

_LIMITS = {
    "time": "ran out of time",
    "memory": "met the memory limit",
    "disk": "met the disk limit",
    "output": "met the output limit",
    "processes": "met the limit on processes",
    "ended": "made Python exit or crash",
    "garbled": "wrote to the grader's channel",
}


def unattempted(master: Master, test: MasterCell) -> Mark:
    summary = _("`{name}` has no answer yet.").format(name=test.name)
    return _mark(master, test, Verdict("unattempted", summary), 0)


def peeking() -> Note:
    told = _(
        "Your code refers to the solution package. An answer that relies on it earns no marks."
    )
    return Note("review", f"its code refers to the solution package, {SOLUTIONS}", told)


def run_test(
    bench: Workbench,
    timeline: Timeline,
    test: MasterCell,
    program: Program,
    limits: Limits,
    seed: int,
) -> tuple[Mark, list[Note]]:
    bench.load(program)
    verdict, points = _verdict(bench, timeline, test, program, seed)
    remarks = [told(limit, limits) for limit in sorted(bench.limits_met)]
    notes = [
        Note("review" if limit == "garbled" else "ok", f"{test.name} {_LIMITS[limit]}")
        for limit in sorted(bench.limits_met)
    ]
    own = {step: outcome for step, outcome in bench.failures.items() if step.own}
    if verdict.status == "passed":
        cells = {step.at for step in program.steps}
        if any(s.statement.error and s.own and s.at in cells for s in timeline.steps):
            notes.append(Note("repaired", f"{test.name}: lines that are not Python were left out"))
    else:
        sentence = _("This statement failed before the check began: `{line}`")
        for step, outcome in list(own.items())[:3]:
            if step in program.needed and outcome.text not in verdict.message:
                line = step.statement.code.split("\n")[0][:200].replace("`", "'")
                remarks.append(f"{sentence.format(line=line)}\n{outcome.text}".strip())
        notes += _doubts(test, "\n".join([verdict.message, *remarks]))
    if any(f"{SOLUTIONS} cannot be imported" in error for error in bench.errors):
        notes.append(peeking())
    if verdict.status in ("error", "timeout") or bench.limits_met - {"output"}:
        bench.close(force=True)  # whatever state it is in must not cost the next answer
    return replace(
        _mark(timeline.master, test, verdict, points), remarks=tuple(map(_storable, remarks))
    ), notes


def _verdict(
    bench: Workbench, timeline: Timeline, test: MasterCell, program: Program, seed: int
) -> tuple[Verdict, float]:
    for name in subjects(test, timeline.master):
        if failure := _never_defined(
            bench, timeline, program, name, required=name in test.judged.values()
        ):
            return failure, 0
    verdicts = []
    for exercise, function in test.judged.items():
        verdicts.append(judge(exercise, RemoteAnswer(bench, function), seed))
        if verdicts[-1].status != "passed":
            return verdicts[-1], 0
    if verdicts and not test.own_tests:
        return verdicts[0], test.points
    return _own_verdict(test, _run_own_test(bench, timeline.master, test))


def _never_defined(
    bench: Workbench, timeline: Timeline, program: Program, name: str, required: bool
) -> Verdict | None:
    """The verdict, if the statement that should define an answer failed or is not there."""
    found = timeline.definitions.get(name)
    places = found.versions if found else timeline.places_of(timeline.master.answers[name])
    failures = [(s, o) for s, o in bench.failures.items() if s.at in places and s.own]
    if found:
        last = next((s for s in reversed(program.steps) if name in s.statement.binds), None)
        failures = [(step, outcome) for step, outcome in failures if step is last]
    elif not required:
        return None
    if failures:
        outcome = failures[0][1]
        sentence = _("`{name}` could not be defined, because its cell fails.").format(name=name)
        status: Any = "timeout" if outcome.kind == "timeout" else "error"
        return Verdict(status, f"{sentence}\n{outcome.text}".strip())
    if not found:
        sentence = _("There is no function called `{name}`. Keep the name that it was given.")
        return Verdict("error", sentence.format(name=name))
    return None


def _run_own_test(bench: Workbench, master: Master, test: MasterCell) -> Outcome:
    locked = [c for c in master.cells[: master.cells.index(test)] if c.role == "locked"]
    given = [statement for cell in locked for statement in statements(cell.source)]
    own = [s for s in test.own_tests if not (SOLUTIONS in s.modules and _is_unused(s.binds, test))]
    lines = [statement.code for statement in own]
    if test.source.rstrip().endswith(";"):  # IPython's way of giving a cell no value
        lines.append("None")
    if any(SOLUTIONS in statement.modules for statement in own):
        # The solutions stay in the grader. So this test runs here, and calls the answers remotely.
        namespace: dict[str, Any] = {name: RemoteAnswer(bench, name) for name in master.answers}
        code = "\n".join([*(statement.code for statement in given), *lines])
        return LocalAnswer(partial(last_value, code, namespace), math.inf).run(Call({}))
    used = {name for statement in own for name in statement.reads}
    imports = [s.code for s in given if s.kind == "import" and s.binds & used]
    return bench.ask(do="test", code="\n".join([*imports, *lines]))


def _is_unused(names: frozenset[str], test: MasterCell) -> bool:
    return bool(names) and all(names.isdisjoint(statement.reads) for statement in test.own_tests)


def _own_verdict(test: MasterCell, outcome: Outcome) -> tuple[Verdict, float]:
    failed = _("`{name}` does not pass your instructor's test.").format(name=test.name)
    if outcome.kind == "timeout":
        return Verdict("timeout", failed), 0
    if outcome.kind == "blank":
        return Verdict("unattempted", _("`{name}` has no answer yet.").format(name=test.name)), 0
    if outcome.kind not in ("nothing", "numbers") or (
        outcome.kind == "numbers" and outcome.value.ndim
    ):
        # An error from the test's own lines may quote them, or the value that they expect.
        in_answer = re.search(r"\n    \w+: .*\Z", outcome.text) and not outcome.text.startswith(
            "Assert"
        )
        cause = outcome.text if in_answer else re.split(r"[:\n]", outcome.text)[0]
        return Verdict("error" if in_answer else "wrong", f"{failed}\n{cause}".strip()), 0
    earned = float(outcome.value) if outcome.kind == "numbers" else math.inf
    if earned < 0 or (earned >= test.points and earned > 0):
        return Verdict("passed", _("`{name}` passed.").format(name=test.name)), test.points
    return Verdict("wrong", failed), earned if earned > 0 else 0


def _doubts(test: MasterCell, message: str) -> list[Note]:
    """Failures that may be this machine's and not the student's."""
    if missing := re.search(r"No module named '([\w.]{1,80})'", message):
        advice = "If that is fair, install it and grade again with --force"
        return [Note("review", f"{test.name} needs {missing[1]}, which is not installed. {advice}")]
    if sys.version_info < (3, 12) and re.search(r"SyntaxError: f-string", message):
        return [Note("review", f"{test.name} has an f-string that Python 3.12 or newer may accept")]
    return []


def _mark(master: Master, test: MasterCell, verdict: Verdict, points: float) -> Mark:
    return Mark(
        master.name,
        test.grade_id,
        test.name,
        automatic=True,
        points=points,
        max=test.points,
        status=verdict.status,
        mistake=verdict.mistake,
        explanation=_explanation(test, verdict.mistake) if verdict.mistake else "",
        message=_storable(verdict.message),
        card=_storable(verdict_card(verdict)),
    )


def _explanation(test: MasterCell, mistake: str) -> str:
    known: dict[str, str] = {}
    for exercise in map(exercises.load, test.judged):
        if isinstance(exercise, Quiz):
            known |= dict(exercise.wrong.values())
        else:
            known |= {each.id: each.explanation for each in exercise.mistakes}
    return known.get(mistake, "")


def _storable(text: str) -> str:
    """A student's error message can hold half a surrogate pair, or a terminal's escape codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
