"""How a kind of question is defined: a small generator, with its text beside it.

`draw(rng)` returns what is given, by name. Every other function takes those as keywords, with a
list as a NumPy array, and may end in `**_` to ignore some. A text is Markdown with `$LaTeX$`, in
which `@name` stands for something that is given, or that `values` returns.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from d3pm_solutions import exercises
from d3pm_solutions.authoring import Exercise
from d3pm_solutions.authoring.definition import Mistake, Unsound
from d3pm_solutions.authoring.vetting import require_unspoiled

F = TypeVar("F", bound=Callable[..., Any])

Style = Literal["hand", "bug", "explain"]  # work it by hand; find the bug; predict or explain


@dataclass(frozen=True)
class Slip:
    """A mistake that a person could make by hand. Its function gives None where it cannot arise."""

    id: str
    explanation: str
    function: Callable[..., Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    minutes: float
    draw: Callable[[np.random.Generator], Mapping[str, Any] | None]  # None asks for another try
    text: str
    working: str
    values: Callable[..., Mapping[str, Any]] = lambda **_given: {}
    style: Style = "hand"
    notebook: str = ""  # an instructor's kind is drawn with this one's. Ours go by their folder

    def require_whole(self) -> None:
        if self.style not in get_args(Style):
            raise Unsound(f"`style` must be one of {', '.join(get_args(Style))}")
        if not (self.minutes > 0 and self.points > 0):
            raise Unsound("it needs minutes and marks above 0, or a rubric")
        if not all(isinstance(text, str) and text.strip() for text in self.texts):
            raise Unsound(
                "a text is empty. Each mistake needs a docstring, which the student reads"
            )
        require_unspoiled(self.texts)

    @property
    def points(self) -> float:
        raise NotImplementedError

    @property
    def texts(self) -> list[str]:
        """All that is translated."""
        return [self.text, self.working]


@dataclass(frozen=True, kw_only=True, eq=False)
class _Computed(Kind):
    marks: float
    answer: Callable[..., Any]  # a text shows it as `@answer`
    slips: list[Slip] = field(default_factory=list)

    @property
    def points(self) -> float:
        return self.marks

    @property
    def texts(self) -> list[str]:
        return [*super().texts, *(slip.explanation for slip in self.slips)]

    def mistake(self) -> Callable[[F], F]:
        """Lists a function as a slip. Its name is the id, and its docstring what is told."""

        def register(function: F) -> F:
            told = " ".join((inspect.getdoc(function) or "").split())
            self.slips.append(Slip(function.__name__, told, function))
            return function

        return register

    def catalogued(self, exercise: str, using: Callable[..., Any], **told: str) -> None:
        """Lists some of an exercise's mistakes, each with words that suit work on paper.

        `using(function, **given)` answers the question with a function like that exercise's.
        """
        for mistake_id, explanation in told.items():
            function = partial(using, catalogued(exercise, mistake_id).function)
            self.slips.append(Slip(mistake_id, explanation, function))


@dataclass(frozen=True, kw_only=True, eq=False)
class Number(_Computed):
    """The answer is one number. A draw counts only if each slip gives a clearly different one."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Choice(_Computed):
    """The answer is one of the `options`, by its key. Each is the right one equally often.

    A slip gives the key that it leads to, or a list of them. The letters are shuffled.
    """

    options: Mapping[str, str]
    style: Style = "explain"

    def require_whole(self) -> None:
        if not (isinstance(self.options, Mapping) and 2 <= len(self.options) <= 8):
            raise Unsound(
                '`options` must be from 2 to 8 texts by key, as in {"rises": "It rises."}'
            )
        super().require_whole()

    @property
    def texts(self) -> list[str]:
        return [*super().texts, *self.options.values()]


@dataclass(frozen=True, kw_only=True, eq=False)
class Open(Kind):
    """A short derivation, which a person marks. Each point of the rubric is worth one mark."""

    rubric: Sequence[str]
    pitfalls: Sequence[str] = ()  # for a tutorial's key: a wrong turn, and what to say to it
    style: Style = "explain"

    def require_whole(self) -> None:
        if isinstance(self.rubric, str):
            raise Unsound("`rubric` must be a list, with a text for each mark")
        super().require_whole()

    @property
    def points(self) -> float:
        return len(self.rubric)

    @property
    def texts(self) -> list[str]:
        return [*super().texts, *self.rubric, *self.pitfalls]


def catalogued(exercise: str, mistake_id: str, form: int = 0) -> Mistake:
    """One of the mistakes that are listed for an exercise of the unit."""
    defined = exercises.load(exercise)
    mistakes = defined.mistakes if isinstance(defined, Exercise) else []
    if not (forms := [each for each in mistakes if each.id == mistake_id])[form:]:
        raise LookupError(f"the exercise {exercise} has no mistake {mistake_id}")
    return forms[form]


@dataclass(frozen=True, kw_only=True)
class Discussion:
    """The question that ends a notebook's tutorial. It has no marks, and no single answer."""

    text: str
    aim: str  # what a tutor should bring out

    @property
    def texts(self) -> list[str]:
        return [self.text, self.aim]
