"""Mistakes that any exercise can have, and that show in an answer's own results.

They need no catalogue. Each explanation says only what was observed, and where to look for it.
"""

from collections.abc import Sequence

import numpy as np

from course.checking import frequencies
from course.checking.calling import Outcome
from course.checking.resemblance import unscaled
from course.checking.suite import Case, Suite
from course.language import N_

EXPLANATIONS = {
    "own_generator": N_(
        "Your draws have the right distribution, but the same seed gives other draws the second "
        "time. Take every random number from the generator that is passed in, so that a run can be "
        "repeated."
    ),
    "changes_argument": N_(
        "You write into an argument, which the caller still needs. Look for `+=`, `*=` or an "
        "assignment to entries, on the argument or on a slice of it."
    ),
    "draws_go_together": N_(
        "Your positions depend on each other within a call, where they should be independent. "
        "Look for a random number that several of them share, or a count that is fixed in advance."
    ),
    "inexact_when_tiny": N_(
        "Your results are off only slightly, or only where a probability is tiny. Look for "
        "whatever alters a small number: an added constant, a clamp, a threshold or "
        "rounding. A search may also stop too early."
    ),
    "nan_at_an_edge": N_(
        "Your numbers are right, except that some are NaN. Find the 0/0, 0·log 0 or 0·∞ in the "
        "case below, and leave that term out before you compute it."
    ),
    "wrong_gradient": N_(
        "Your values are right, but their gradient is not. Look for a part that is cut off from "
        "the logits, or for a 0 inside a logarithm that is hidden only on the way forward."
    ),
    "wrong_layout": N_(
        "Your numbers are right, but their axes are not. Look for an axis of length 1 that is left "
        "over or lost, or for a reshape."
    ),
    "wrong_scale": N_(
        "Your numbers are in the right proportions, but are off by a common factor. Look at what "
        "you multiply or divide them all by."
    ),
}

_Trial = tuple[Case, Outcome]


def whole_habit(suite: Suite, tallied: Sequence[Outcome], failed: set[int]) -> str | None:
    """The habit that accounts for every wrong number, if there is one."""
    trials = list(zip(suite.cases, tallied, strict=True))
    if any(outcome.kind != "numbers" for outcome in tallied):
        return None
    wrong = [trials[index] for index in failed if not _has_right_numbers(suite, *trials[index])]
    if not wrong:
        return (
            "wrong_gradient" if any(_has_wrong_gradient(suite, *each) for each in trials) else None
        )
    if _only_when_tiny(suite, wrong):
        return "inexact_when_tiny"
    if any(case.random_shape is not None for case in suite.cases):
        return None
    if all(o.value.shape != c.expected.shape and _same_but_axes(suite, c, o) for c, o in wrong):
        return "wrong_layout"
    if any(outcome.value.shape != case.expected.shape for case, outcome in wrong):
        return None
    if 2 * len(wrong) <= len(trials) and all(_right_but_nan(suite, *trial) for trial in wrong):
        return "nan_at_an_edge"
    return "wrong_scale" if _in_proportion(suite, wrong) else None


def draws_go_together(suite: Suite, tallied: Sequence[Outcome]) -> bool:
    """Whether positions that should be independent are not, whatever each of them holds."""
    return any(
        frequencies.misfit(np.pad(outcome.value, (0, 1)), frequencies.if_independent(outcome.value))
        for case, outcome in zip(suite.cases, tallied, strict=True)
        if case.call.repeats > 1
        and outcome.kind == "numbers"
        and np.allclose(case.expected, frequencies.if_independent(case.expected))
    )


def _has_right_numbers(suite: Suite, case: Case, tallied: Outcome) -> bool:
    if case.random_shape is not None:
        return frequencies.misfit(tallied.value, case.expected) is None
    return suite.close(tallied.value, case.expected) and not (
        suite.exact_zeros and tallied.value[case.expected == 0].any()
    )


def _has_wrong_gradient(suite: Suite, case: Case, outcome: Outcome) -> bool:
    if case.gradient is None:
        return False
    return outcome.gradient is None or not suite.close(outcome.gradient, case.gradient)


def _only_when_tiny(suite: Suite, wrong: list[_Trial]) -> bool:
    """Whether the wrong numbers are all slight, or are where a probability is tiny or 0."""
    shown = False
    for case, outcome in wrong:
        value, due = outcome.value, case.expected
        if case.random_shape is not None:
            if not case.tiny:
                return False
        elif value.shape != due.shape or np.isnan(value).any():
            return False
        elif not case.tiny:
            capped = np.isposinf(due) & (value > 0)
            if not (np.isclose(value, due, rtol=2e-3, atol=1e-3) | capped).all():
                return False
            if capped.any():  # leaving a term out does that too, so it is no evidence
                continue
        shown = True
    return shown


def _same_but_axes(suite: Suite, case: Case, outcome: Outcome) -> bool:
    return suite.close(outcome.value.ravel(), case.expected.ravel())


def _right_but_nan(suite: Suite, case: Case, outcome: Outcome) -> bool:
    return bool((np.isnan(outcome.value) | suite.agree(outcome.value, case.expected)).all())


def _in_proportion(suite: Suite, wrong: list[_Trial]) -> bool:
    """Whether each result is a multiple of the right one. Single numbers must share the factor."""
    finite = [(c.expected, o.value) for c, o in wrong if np.isfinite(c.expected).all()]
    if len(finite) > 2 and not finite[0][0].ndim:
        due, value = np.transpose(finite)
        finite = [(due, value)]
    return any(np.count_nonzero(due) > 2 for due, _value in finite) and all(
        suite.close(unscaled(value), unscaled(due)) for due, value in finite
    )
