"""Finds the mistakes that explain a part of an answer, when no single one explains it all.

The suspects are the catalogued mistakes and their pairs. They are compared with the answer on the
ordinary cases only, so that an epsilon on top of them does not matter: first on all of those,
then on each chain's, and last up to a factor.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from course.checking.calling import Outcome
from course.checking.digests import alike, digest, is_right, refines
from course.checking.suite import Case, Digest, Suite, Suspect, Symptoms

_View = Callable[[Outcome], Outcome]


def resembling(suite: Suite, tallied: Sequence[Outcome]) -> list[str]:
    """The ids of the mistakes that the answer makes at least. It may be empty."""
    indices = [index for index, case in enumerate(suite.cases) if case.is_ordinary]
    cases = [suite.cases[index] for index in indices]

    def digests(outcome_of: Callable[[int], Outcome], view: _View) -> list[Digest]:
        return [digest(suite.cases[index], view(outcome_of(index))) for index in indices]

    mistakes = [each for each in suite.mistakes if not (each.couples or each.confined)]
    plain = [digests(each.on_case, replace) for each in mistakes]
    mistakes = [each for i, each in enumerate(mistakes) if not refines(plain[i], plain[:i])]

    def singles(view: _View) -> list[Suspect]:
        return [Suspect((each.id,), digests(each.on_case, view)) for each in mistakes]

    yours, suspects = digests(tallied.__getitem__, replace), [*singles(replace), *suite.pairs()]
    if found := _culprits(cases, yours, suspects):
        return found
    for chain in dict.fromkeys(case.chain for case in cases if case.chain):
        on_chain = [
            d if case.chain == chain else None for case, d in zip(cases, yours, strict=True)
        ]
        found += [each for each in _culprits(cases, on_chain, suspects) if each not in found]
    if found or any(case.random_shape is not None for case in cases):
        return found

    def scaled(outcome: Outcome) -> Outcome:
        return replace(outcome, value=unscaled(outcome.value))

    cases = [replace(case, expected=unscaled(case.expected)) for case in cases]
    return _culprits(cases, digests(tallied.__getitem__, scaled), singles(scaled))


def confining(suite: Suite, tallied: Sequence[Outcome]) -> Symptoms | None:
    """The smallest catalogued part of the result outside which the answer is always right."""
    sizes = {}
    for mistake in (each for each in suite.mistakes if each.confined):
        parts = [
            ~suite.agree(mistake.on_case(i).value, c.expected) for i, c in enumerate(suite.cases)
        ]
        if all(map(partial(_right_outside, suite), suite.cases, tallied, parts)):
            sizes[mistake] = sum(part.sum() for part in parts)
    return min(sizes, key=sizes.__getitem__, default=None)


def unscaled(value: np.ndarray) -> np.ndarray:
    """The numbers without a positive factor that they have in common."""
    with np.errstate(all="ignore"):
        return np.asarray(value / np.abs(value).sum())


def _right_outside(suite: Suite, case: Case, outcome: Outcome, part: np.ndarray) -> bool:
    if outcome.kind != "numbers" or outcome.value.shape != part.shape:
        return bool(part.all())
    return bool((part | suite.agree(outcome.value, case.expected)).all())


def _culprits(cases: list[Case], yours: list[Digest], suspects: list[Suspect]) -> list[str]:
    """What all the suspects that fit best have in common. One mistake is preferred to two."""
    wrong = [d is not None and not is_right(c, d) for c, d in zip(cases, yours, strict=True)]
    fits = [(_fit(cases, yours, wrong, each), -len(each.ids)) for each in suspects]
    best = max(fits, default=(0, 0))
    tied = [each for each, fit in zip(suspects, fits, strict=True) if fit == best and fit[0]]
    if not tied:
        return []
    # A pair can also win by breaking down just where one of its mistakes alone is contradicted.
    # That is no evidence for the other one.
    shown = _matches(yours, wrong, tied[0])
    alone = [s.ids[0] for s in suspects if len(s.ids) == 1 and _matches(yours, wrong, s) >= shown]
    ids = [each for each in tied[0].ids if each in alone] or list(tied[0].ids)
    return [each for each in ids if all(each in suspect.ids for suspect in tied)]


def _matches(yours: list[Digest], wrong: list[bool], suspect: Suspect) -> set[int]:
    """The cases on which the suspect gives the answer's wrong result."""
    return {
        index
        for index, (mine, its) in enumerate(zip(yours, suspect.digests, strict=True))
        if wrong[index] and mine is not None and its is not None and alike(mine, its)
    }


def _fit(cases: list[Case], yours: list[Digest], wrong: list[bool], suspect: Suspect) -> int:
    """On how many cases the suspect gives the answer's wrong result; 0 if that may be chance."""
    hits, misses = [], 0
    drawn = any(case.random_shape is not None for case in cases)
    for case, mine, is_wrong, its in zip(cases, yours, wrong, suspect.digests, strict=True):
        if mine is None or its is None:
            continue
        if alike(mine, its):
            hits += [(case, its)] * is_wrong
        elif drawn or not is_wrong:  # a further mistake would hardly put this one right
            return 0
        else:
            misses += 1
    if drawn:
        # Counts are alike only roughly, so the suspect must be plainly wrong there too.
        counted = [c for c, its in hits if c.random_shape is not None and not is_right(c, its)]
        return len(hits) if len(counted) > 1 else 0
    distinct = len({f"{its:.4g}" for _case, its in hits})
    return len(hits) if distinct > len(suspect.ids) and len(hits) >= 2 * misses else 0
