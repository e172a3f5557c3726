"""Finds the catalogued mistake that behaves like an answer on every case."""

from collections.abc import Sequence

import numpy as np

from course.checking import frequencies
from course.checking.calling import Outcome
from course.checking.faults import close, find_fault, tally
from course.checking.suite import BY_CHANCE, Case, Suite, Symptoms


def diagnose(suite: Suite, outcomes: Sequence[Outcome], failed: set[int]) -> Symptoms | None:
    """The mistake that explains the most failed cases and is contradicted by no case."""
    tallied = [tally(case, outcome) for case, outcome in zip(suite.cases, outcomes, strict=True)]
    support = [_support(suite, mistake, tallied, failed) for mistake in suite.mistakes]
    return suite.mistakes[int(np.argmax(support))] if any(support) else None


def _support(suite: Suite, mistake: Symptoms, outcomes: list[Outcome], failed: set[int]) -> int:
    """How many failed cases the mistake reproduces; 0 if it does not explain the outcomes."""
    reproduced, in_numbers, excused = 0, False, False
    for index, (case, yours) in enumerate(zip(suite.cases, outcomes, strict=True)):
        if mistake.couples and case.random_shape is not None and case.call.repeats == 1:
            continue
        its = mistake.on_case(index)
        if its.text == BY_CHANCE.text and yours.value.shape == case.expected.shape:
            continue
        if _alike(suite, case, yours, its):
            # A case that the mistake gets right explains nothing, though the answer may fail it
            # for another reason, such as a changed argument.
            if index in failed and _fails(suite, case, its):
                reproduced += 1
                in_numbers |= not _breaks_down(its)
        elif index != min(failed) and (_breaks_down(its) or _breaks_down(yours)):
            excused = True
        else:
            return 0
    # Where a wrong formula breaks down (0/0, an index out of range), two ways of writing it may
    # do different things. That is excused only if they give the same wrong numbers elsewhere, and
    # never on the first failed case, which the learner is shown.
    return reproduced if in_numbers or not excused else 0


def _fails(suite: Suite, case: Case, tallied: Outcome) -> bool:
    if case.random_shape is None or tallied.kind != "numbers":
        return find_fault(suite, case, tallied) is not None
    return bool(tallied.changed or frequencies.misfit(tallied.value, case.expected))


def _breaks_down(outcome: Outcome) -> bool:
    return outcome.kind == "error" or bool(np.isnan(outcome.value).any())


def _alike(suite: Suite, case: Case, yours: Outcome, its: Outcome) -> bool:
    if yours.kind != its.kind or not set(its.changed) <= set(yours.changed):
        return False
    if its.kind == "error":
        return yours.text.partition(":")[0] == its.text.partition(":")[0]
    if its.kind != "numbers":
        return yours.text == its.text
    if case.max_elements is not None and its.largest > case.max_elements >= yours.largest:
        return False
    if case.random_shape is not None:
        return frequencies.same_law(yours.value, its.value)
    if not close(yours.value, its.value, suite.atol):
        return False
    # Once the same wrong value is seen, a second fault in the gradient must not hide the first.
    if close(its.value, case.expected, suite.atol) and not _same_gradient(suite, yours, its):
        return False
    return case.expected.dtype.kind != "i" or yours.value.dtype == its.value.dtype


def _same_gradient(suite: Suite, yours: Outcome, its: Outcome) -> bool:
    if yours.gradient is None or its.gradient is None:
        return yours.gradient is its.gradient
    if np.isnan(its.gradient).any():
        return bool(np.isnan(yours.gradient).any())
    return close(yours.gradient, its.gradient, suite.atol)
