"""Finds every message that a learner may read, and keeps each language's messages.po in step."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import PoFileError, read_po, write_po

from course import quizzes
from course.errors import InputError
from course.files import write
from course.markup import FORMULA
from course.text import read_text
from d3pm_solutions import exercises
from d3pm_solutions.assignment.parts import PARTS
from d3pm_solutions.authoring.definition import Quiz
from d3pm_solutions.common import material
from d3pm_solutions.exams import bank
from d3pm_solutions.exams.filling import FIELD
from d3pm_solutions.publishing import glossary

FILE = "messages.po"
_OPTIONS = {"**.j2": {"silent": "false"}}


def kit_messages() -> dict[str, str]:
    """The messages that ship in the kit, each with where it comes from."""
    origins = _marked("course")
    for name, quiz in quizzes.shipped().items():
        origins |= dict.fromkeys(quiz.texts, f"quiz/{name}")
    for name in exercises.names():
        if not isinstance(exercise := exercises.load(name), Quiz):
            texts = [*exercise.hints, *(mistake.explanation for mistake in exercise.mistakes)]
            origins |= dict.fromkeys(texts, f"exercise/{name}")
    return origins


def all_messages() -> dict[str, str]:
    """The kit's messages and the grader's, which include why a graded quiz's option is wrong."""
    origins = kit_messages() | _marked("d3pm_solutions")
    origins |= {
        text: f"part/{p.name}" for p in PARTS.values() for text in (p.title, p.teaser) if text
    }
    origins |= dict.fromkeys(glossary.texts(), "glossary")
    for name, notebook in bank.homes().items():
        texts = [*bank.formulas(notebook), *bank.load(name).texts]
        origins |= {text: f"question/{name}" for text in texts if _has_words(text)}
        origins |= dict.fromkeys(bank.discussion(notebook).texts, f"tutorial/{notebook}")
    for name in exercises.names():
        if isinstance(quiz := exercises.load(name), Quiz):
            origins |= {why: f"exercise/{name}" for _id, why in quiz.wrong.values()}
    return origins


def problems(language: str) -> list[str]:
    """One line for each message whose translation is missing, stale, orphaned or malformed."""
    wanted, lines = all_messages(), []
    entries = {str(entry.id): entry for entry in _read(_path(language)) if entry.id}
    for english in wanted | entries:
        entry = entries.get(english)
        if english not in wanted:
            fault = "orphaned"
        elif entry is None or not entry.string:
            fault = "missing"
        elif entry.fuzzy:
            fault = "stale (fuzzy)"
        elif _fields(english) != _fields(str(entry.string)):
            fault = "translated with other {fields} than the English"
        else:
            continue
        lines.append(f"translations/{language}/{FILE}: {english[:60]!r} is {fault}")
    return lines


def update(language: str) -> None:
    """Adds new messages, drops unused ones, and marks those whose English changed as fuzzy."""
    wanted, old = all_messages(), _read(_path(language))
    # A changed message is looked for only among those that have gone: among all, it takes minutes.
    added, revised, catalog = Catalog(), Catalog(), Catalog()
    for english in wanted:
        if english not in old:
            added.add(english)
    for entry in old:
        if entry.id and entry.id not in wanted:
            revised[entry.id] = entry
    revised.update(added, update_creation_date=False)
    for english, origin in wanted.items():
        entry = (old if english in old else revised)[english]
        # Babel takes any % sign or brace for a format field, so no other flag is kept.
        catalog.add(english, entry.string, [(origin, 0)]).flags = entry.flags & {"fuzzy"}
    buffer = io.BytesIO()
    write_po(buffer, catalog, width=100, omit_header=True, ignore_obsolete=True)
    header = b'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    write(_path(language), header + buffer.getvalue().rstrip() + b"\n")


def _path(language: str) -> Path:
    return material.ROOT / "translations" / language / FILE


def _read(path: Path) -> Catalog:
    try:
        return read_po(io.StringIO(read_text(path) if path.exists() else ""), abort_invalid=True)
    except PoFileError as error:
        raise InputError(f"{path}: {error}") from error


def _marked(package: str) -> dict[str, str]:
    methods: list[Any] = [("**.py", _in_python), ("**.j2", "jinja2.ext:babel_extract")]
    hits = extract_from_dir(material.ROOT / package, methods, _OPTIONS, directory_filter=bool)
    return {str(text): f"{package}/{Path(file).as_posix()}" for file, _line, text, *_rest in hits}


def _in_python(file: IO[bytes], *_settings: Any, **_named: Any) -> Iterator[tuple[Any, ...]]:
    """Babel's own extractor misses a message within an f-string, depending on Python's version."""
    calls = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(message))]):
                yield call.lineno, "_", message, []


def _fields(text: str) -> set[str]:
    """The names that are filled in. Braces in a formula or a subscript are not fields."""
    braced = re.findall(r"(?<!_)\{([a-zA-Z_]\w*)[:!}]", FORMULA.sub("", text))
    return {*braced, *FIELD.findall(text)}


def _has_words(text: str) -> bool:
    """Whether there is more to it than formulas, code and fields."""
    return bool(re.search(r"[A-Za-z]", re.sub(r"\$+[^$]+\$+|`+[^`]+`+|@\w+", "", text)))
