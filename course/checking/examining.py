"""Runs an answer through a suite, and decides what to tell the learner."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from course.checking.calling import Answer, Call, Outcome
from course.checking.diagnosis import diagnose
from course.checking.faults import find_fault, unusable
from course.checking.suite import Suite
from course.checking.verdict import Status, Verdict
from course.language import _

SuiteFinder = Callable[[str], Suite | None]

_REPEATS_AGAIN = 60


def examine(answer: Answer, suite: Suite, find_suite: SuiteFinder | None = None) -> Verdict:
    """Judges an answer. Given `find_suite`, it also judges other exercises that a failure calls."""
    outcomes: list[Outcome] = []
    for case in suite.cases:
        outcomes.append(answer.run(case.call))
        if outcomes[-1].kind == "timeout":
            return _failure(suite.name, case.call, outcomes[-1])

    faults = [find_fault(suite, *pair) for pair in zip(suite.cases, outcomes, strict=True)]
    failed = [(index, fault) for index, fault in enumerate(faults) if fault]
    if not failed:
        sentence = _("`{name}` passed all {n} cases.").format(name=suite.name, n=len(faults))
        return _unrepeatable(answer, suite, outcomes) or Verdict("passed", sentence)

    index, fault = failed[0]
    call, outcome = suite.cases[index].call, outcomes[index]
    culprit = _failing_neighbour(answer, suite.name, call, find_suite) if find_suite else None
    if not culprit and all(outcome.kind == "blank" for outcome in outcomes):
        return _unattempted(suite.name)

    mistake = diagnose(suite, outcomes, {index for index, _fault in failed})
    summary = _(mistake.explanation) if mistake else fault.sentence
    if culprit:
        pointer = _("It calls `{other}`, which does not pass its own check. Mend that first.")
        summary = f"{pointer.format(other=culprit)}\n{summary}"
    summary, mistake_id = _about(suite.name, summary), mistake.id if mistake else None
    return Verdict(_status(outcome), summary, mistake_id, call, fault, outcome.printed)


def read_choice(answer: Answer, name: str, options: str) -> str | Verdict:
    """The letter that a quiz's answer returns, or the reason why there is none."""
    call = Call({})
    outcome = answer.run(call)
    if outcome.kind == "blank":
        return _unattempted(name)
    if unusable(outcome):
        return _failure(name, call, outcome)
    # A Chinese keyboard may type "（Ｂ）".
    letter = unicodedata.normalize("NFKC", outcome.text).strip(" \t\n().。").upper()
    if outcome.kind == "text" and letter in list(options):
        return letter
    sentence = _("`{name}` should return one of the letters {letters}, in quotes.")
    return Verdict("wrong", sentence.format(name=name, letters=", ".join(options)))


def _unrepeatable(answer: Answer, suite: Suite, outcomes: list[Outcome]) -> Verdict | None:
    """Refuses draws that change when the same generator is given again."""
    tried = set()
    # The cases with many small calls come last, and their first few calls are enough here.
    for case, first in reversed(list(zip(suite.cases, outcomes, strict=True))):
        chain = tuple(value for value in case.call.args.values() if isinstance(value, str))
        if case.random_shape is None or (case.call.repeats == 1 and chain in tried):
            continue
        tried.add(chain)
        repeats = min(case.call.repeats, _REPEATS_AGAIN)
        again = answer.run(replace(case.call, repeats=repeats))
        before = first.value[:repeats] if repeats > 1 else first.value
        if again.kind == "numbers" and not np.array_equal(again.value, before):
            sentence = _(
                "`{name}`: Your draws have the right distribution, but the same seed gives other "
                "draws the second time. Take every random number from the generator that is passed "
                "in, so that a run can be repeated."
            )
            return Verdict("wrong", sentence.format(name=suite.name))
    return None


def _failing_neighbour(
    answer: Answer, name: str, call: Call, find_suite: SuiteFinder
) -> str | None:
    for other in answer.run(replace(call, repeats=1, watch=True)).called:
        suite = find_suite(other) if other != name else None
        if suite and examine(answer.neighbour(other), suite).status != "passed":
            return other
    return None


def _unattempted(name: str) -> Verdict:
    sentence = _("`{name}` is waiting for your answer. Replace its `raise` line with your code.")
    return Verdict("unattempted", sentence.format(name=name))


def _failure(name: str, call: Call, outcome: Outcome) -> Verdict:
    fault = unusable(outcome)
    assert fault is not None
    return Verdict(_status(outcome), _about(name, fault.sentence), None, call, fault)


def _about(name: str, sentence: str) -> str:
    return _("`{name}`: {sentence}").format(name=name, sentence=sentence)


def _status(outcome: Outcome) -> Status:
    if outcome.kind == "timeout":
        return "timeout"
    return "error" if outcome.kind in ("error", "blank") else "wrong"
