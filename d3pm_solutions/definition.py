"""How an exercise is defined. Its hidden and its visible check both derive from this."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from course.checking import inputs
from course.checking.calling import Call, LocalAnswer, Outcome
from course.checking.faults import tally
from course.checking.suite import BY_CHANCE, Case, Suite, Symptoms

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Inputs:
    """The arguments of one case, in order.

    For a random answer, `law` is the exact distribution of one draw, with an axis for each of its
    tokens. The output is cut into such draws, so they must be independent and share that law.
    With `repeats`, let each call give one draw: that is what exposes shared randomness.
    """

    args: tuple[Any, ...]
    law: np.ndarray | None = None
    repeats: int = 1
    max_elements: int | None = None


def given(*args: Any, **options: Any) -> Inputs:
    """`Inputs`, written like the call itself."""
    return Inputs(args, **options)


@dataclass(frozen=True)
class Mistake:
    """A small wrong implementation, and the misunderstanding behind it."""

    id: str
    explanation: str
    function: Callable[..., Any]
    couples: bool


@dataclass(frozen=True)
class Exercise:
    """A coding exercise. `cases(rng)` yields fresh random cases, and the edge cases."""

    reference: Callable[..., Any]
    points: int
    cases: Callable[[np.random.Generator], Iterable[Inputs]]
    hints: Sequence[str]
    probabilities: bool = False  # whether the result's last axis adds up to 1
    atol: float = 2e-6
    mistakes: list[Mistake] = field(default_factory=list)

    def mistake(self, *, couples: bool = False, **variants: Iterable[Any]) -> Callable[[F], F]:
        """Catalogues a function. Its name is the id, and its docstring what the learner is told.

        Say `couples=True` if it shares randomness between draws. If one misunderstanding takes
        several forms, give the function an extra argument and list its values: `eps=[1e-6, 1e-8]`.
        """

        def register(function: F) -> F:
            explanation = " ".join((function.__doc__ or "").split())
            forms: list[Callable[..., Any]] = [
                partial(function, **{k: v}) for k, values in variants.items() for v in values
            ]
            for form in forms or [function]:
                self.mistakes.append(Mistake(function.__name__, explanation, form, couples))
            return function

        return register

    def suite(self, seed: int) -> Suite:
        """The cases of a seed. A mistake is run only when a diagnosis asks for its outcome."""
        cases = sorted(map(self._case, self.cases(np.random.default_rng(seed))), key=_size)
        symptoms = [
            Symptoms(m.id, m.explanation, cache(partial(_outcome, m.function, cases)), m.couples)
            for m in self.mistakes
        ]
        return Suite(self.reference.__name__, cases, symptoms, self.probabilities, self.atol)

    def _case(self, given: Inputs) -> Case:
        names = inspect.signature(self.reference).parameters
        call = Call(dict(zip(names, given.args, strict=True)), watch=given.max_elements is not None)
        right = LocalAnswer(self.reference).run(call)
        if right.kind != "numbers" or np.isnan(right.value).any():
            raise RuntimeError(f"the reference fails on its own case {call}: {right}")
        if given.law is None:
            return Case(call, right.value, None, right.gradient, given.max_elements)
        call = replace(call, repeats=given.repeats)
        return Case(call, given.law, right.value.shape, None, given.max_elements)


@dataclass(frozen=True)
class Quiz:
    """A graded question. `wrong` maps each other letter to a mistake's id and its explanation."""

    points: int
    key: str
    wrong: dict[str, tuple[str, str]]

    @property
    def options(self) -> str:
        return "".join(sorted([self.key, *self.wrong]))


def _outcome(function: Callable[..., Any], cases: list[Case], index: int) -> Outcome:
    case, answer = cases[index], LocalAnswer(function)
    outcome = answer.run(case.call)
    draws = any(isinstance(a, inputs.Rng | inputs.TorchRng) for a in case.call.args.values())
    if draws and case.random_shape is None and outcome.kind == "numbers":
        # The same mistake, with its draws in another order, would give other numbers here.
        again = answer.run(replace(case.call, repeats=25))
        if again.kind == "numbers" and (again.value != outcome.value).any():
            return BY_CHANCE
    return tally(case, outcome)


def _size(case: Case) -> tuple[bool, int]:
    """Exact cases come before random ones, and few numbers before many."""
    arrays = [inputs.numbers_in(argument) for argument in case.call.args.values()]
    size = case.expected.size + sum(array.size for array in arrays if array is not None)
    if case.random_shape is None:
        return False, size
    return True, case.call.repeats * 1_000_000 + case.expected.size
