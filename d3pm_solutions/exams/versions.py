"""Makes an exam: the same kinds of question for everyone, and other numbers in each version."""

import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from course.language import speaking
from d3pm_solutions.common.messages import _
from d3pm_solutions.exams import bank, drawing, practice
from d3pm_solutions.exams.papers import Exam, Question, Version
from d3pm_solutions.exams.shelf import Entry


def make(
    entries: Sequence[Entry],
    count: int,
    minutes: float | None,
    seed: int,
    language: str,
    earlier: Sequence[Version] = (),
) -> Exam:
    """A version's numbers depend on the seed and its number, and not on `count` or `language`.

    No question is one of those that are set aside for practice and tutorials, unless the `earlier`
    versions of this exam have it. So an exam that has been sat can always be drawn again.
    """
    asked = {(q.kind, json.dumps(q.given)) for version in earlier for q in version.questions}
    with speaking(language):
        columns = [_column(entry, at, count, seed, asked) for at, entry in enumerate(entries, 1)]
        formulas = tuple(map(_, _formulas(entries)))
    rows = enumerate(zip(*columns, strict=True), start=1)
    versions = tuple(Version(str(number), questions) for number, questions in rows)
    needed = 5 * math.ceil(sum(entry.kind.minutes for entry in entries) / 5)
    return Exam(versions, float(minutes or needed), language, seed, formulas=formulas)


def _column(
    entry: Entry, number: int, count: int, seed: int, asked: set[tuple[str, str]]
) -> list[Question]:
    """One question of the exam, as each version has it."""

    def admits(given: str) -> bool:
        return bool(entry.own) or not practice.is_set_aside(given) or (entry.name, given) in asked

    questions, taken = [], set[str]()
    for version in range(count):
        rng = np.random.default_rng([seed, version, zlib.crc32(entry.name.encode())])
        with entry.blamed():
            question = drawing.draw(entry.name, entry.kind, rng, taken, admits)
        questions.append(replace(question, number=number))
        taken.add(json.dumps(question.given))
    return questions


def _formulas(entries: Sequence[Entry]) -> list[str]:
    """Those of the unit's notebooks, as far as the last one that is asked about."""
    notebooks = bank.notebooks()
    asked = [notebooks.index(entry.notebook) for entry in entries if entry.notebook in notebooks]
    return [
        line for each in notebooks[: max(asked, default=-1) + 1] for line in bank.formulas(each)
    ]
