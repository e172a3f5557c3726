"""The practice questions, from the TOML files beside this one. A table's name is the quiz's id.

Their texts are English: pass each through `course.language._` when it is shown.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course.errors import InputError

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Option:
    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class Quiz:
    question: str
    options: tuple[Option, ...]


def load(folder: Path = FOLDER) -> dict[str, Quiz]:
    """Every practice question, by id."""
    quizzes: dict[str, Quiz] = {}
    for path in sorted(folder.glob("[!.]*.toml")):
        try:
            entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{path.name} is not TOML in UTF-8: {error}") from error
        for name, entry in entries.items():
            if name in quizzes:
                raise InputError(f"{path.name}: another file already has a quiz called {name!r}")
            quizzes[name] = _quiz(entry, f"{path.name}: the quiz {name!r}")
    return quizzes


def _quiz(entry: Any, where: str) -> Quiz:
    fields = f"{where} needs a question and options, each with a text and a why, and no other keys"
    try:
        quiz = Quiz(**{**entry, "options": tuple(Option(**option) for option in entry["options"])})
    except (KeyError, TypeError) as error:
        raise InputError(fields) from error
    texts = [quiz.question, *(text for o in quiz.options for text in (o.text, o.why))]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError(fields)
    if not 2 <= len(quiz.options) <= 26:
        raise InputError(f"{where} needs from 2 to 26 options")
    if [option.right for option in quiz.options if option.right] != [True]:
        raise InputError(f"{where} needs exactly one option with right = true")
    return quiz
