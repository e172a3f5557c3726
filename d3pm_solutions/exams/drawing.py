"""Draws one question of a kind, again and again until it is a fair one."""

import json
import math
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import combinations
from string import ascii_uppercase
from typing import Any

import numpy as np

from course.language import ENGLISH, speaking
from d3pm_solutions.authoring.definition import Unsound
from d3pm_solutions.exams.filling import filled, is_exact
from d3pm_solutions.exams.kinds import Choice, Kind, Number, Open, Slip
from d3pm_solutions.exams.papers import Question, Wrong

TOLERANCE = 0.005  # so that a right number passes when it is rounded to two decimals or more
CLEARLY_APART = 0.02  # between the key, each wrong number, and 0
_MOST_TRIES = 3000
_TRIES_FOR_NEW_NUMBERS = 12  # fair draws, after which a version may repeat another's

Given = dict[str, Any]


def draw(
    name: str,
    kind: Kind,
    rng: np.random.Generator,
    taken: Container[str] = (),
    admits: Callable[[str], bool] = bool,
) -> Question:
    """In the current language. It avoids what is `taken`: other questions' `given`, as JSON.

    It has only a `given` that `admits` accepts in that form.
    """
    order = (
        [str(key) for key in rng.permutation(list(kind.options))]
        if isinstance(kind, Choice)
        else []
    )
    right = str(rng.choice(order)) if order else ""
    for tries, given in enumerate(_fair_draws(kind, rng, right, admits), start=1):
        if json.dumps(given) not in taken or tries == _TRIES_FOR_NEW_NUMBERS:
            break
    arguments = _as_arguments(given)
    values = {**arguments, **kind.values(**arguments)}
    if isinstance(kind, Number):
        values["answer"] = _rounded(kind.answer(**arguments))
    texts = filled(kind.text, values), filled(kind.working, values)
    question = Question(0, name, "open", float(kind.points), float(kind.minutes), given, *texts)
    if isinstance(kind, Number):
        wrong = (_wrong(slip, x, values) for slip, x in _wrong_numbers(kind, arguments))
        return replace(
            question,
            form="number",
            answer=values["answer"],
            tolerance=TOLERANCE,
            wrong=tuple(wrong),
        )
    if isinstance(kind, Choice):
        letters = dict(zip(order, ascii_uppercase, strict=False))
        leading_to = {key: slip for slip in kind.slips[::-1] for key in _keys(slip, arguments)}
        known = [key for key in order if key != right and key in leading_to]
        return replace(
            question,
            form="choice",
            answer=letters[right],
            wrong=tuple(_wrong(leading_to[key], letters[key], values) for key in known),
            options=tuple(filled(kind.options[key], values) for key in order),
        )
    assert isinstance(kind, Open)
    return replace(question, rubric=tuple(filled(point, values) for point in kind.rubric))


def pitfalls(kind: Kind, question: Question) -> tuple[str, ...]:
    """Those of a derivation, with this question's numbers."""
    arguments = _as_arguments(question.given)
    texts = kind.pitfalls if isinstance(kind, Open) else ()
    return tuple(filled(text, {**arguments, **kind.values(**arguments)}) for text in texts)


def _fair_draws(
    kind: Kind, rng: np.random.Generator, right: str, admits: Callable[[str], bool]
) -> Iterator[Given]:
    """Endless. `right` is the option that must be the answer, for a choice."""
    while True:
        fault = ""
        for _ in range(_MOST_TRIES):
            if (drawn := kind.draw(rng)) is None:
                continue
            given = {name: _plain(value) for name, value in drawn.items()}
            if admits(json.dumps(given)) and not (
                fault := _unfairness(kind, _as_arguments(given), right)
            ):
                break
        else:
            raise Unsound(f"in {_MOST_TRIES} draws, {fault or '`draw` always returned None'}")
        yield given


def _unfairness(kind: Kind, arguments: Given, right: str) -> str:
    """Why a draw will not do. Empty if it will."""
    if isinstance(kind, Choice):
        return "" if kind.answer(**arguments) == right else f"the answer was never {right!r}"
    if not isinstance(kind, Number):
        return ""
    with np.errstate(all="ignore"):
        answer = float(kind.answer(**arguments))
    if not CLEARLY_APART <= abs(answer) < 1000:
        return f"the answer was not between {CLEARLY_APART} and 1000 in size, such as {answer:g}"
    wrong = ((f"`{slip.id}`", x) for slip, x in _wrong_numbers(kind, arguments))
    for (first, a), (second, b) in combinations([("the answer", answer), *wrong], 2):
        if abs(a - b) < CLEARLY_APART - 1e-9:
            return f"some numbers were always too close, such as those of {first} and {second}"
    return ""


def _wrong_numbers(kind: Number, arguments: Given) -> Iterator[tuple[Slip, float]]:
    for slip in kind.slips:
        with np.errstate(all="ignore"):
            number = slip.function(**arguments)
        if number is not None and math.isfinite(number):
            yield slip, _rounded(number)


def _keys(slip: Slip, arguments: Given) -> list[str]:
    keys = slip.function(**arguments)
    return [keys] if isinstance(keys, str) else list(keys or ())


def _wrong(slip: Slip, answer: float | str, values: Given) -> Wrong:
    with speaking(ENGLISH):
        english = filled(slip.explanation, values)
    return Wrong(answer, slip.id, filled(slip.explanation, values), english)


def _rounded(number: Any) -> float:
    """Without the last digits, which differ between processors."""
    return round(float(number), 12) + 0.0


def _plain(value: Any) -> Any:
    """As JSON holds it. The key is computed from this, so the paper must print all of it."""
    if isinstance(value, str):
        return str(value)
    if np.ndim(value):
        return [_plain(each) for each in value]
    number = np.asarray(value).item()
    if isinstance(number, float) and not is_exact(number):
        raise Unsound(f"`draw` gave {number}, which a paper cannot print exactly. Round it")
    return round(number, 14) if isinstance(number, float) else number


def _as_arguments(given: Given) -> Given:
    return {
        name: np.array(each) if isinstance(each, list) else each for name, each in given.items()
    }
