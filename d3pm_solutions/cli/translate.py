"""`d3pm translate`: the files that a translator fills in."""

import re
from pathlib import Path
from typing import Annotated

import typer

from course.errors import InputError
from course.language import ENGLISH


def translate(
    language: Annotated[str, typer.Argument(help="A language tag, such as zh-TW or ja.")],
    accept: Annotated[
        bool, typer.Option("--accept", help="Take each stale translation as up to date.")
    ] = False,
    english: Annotated[
        bool, typer.Option("--english", help="Show the English where it is stale or missing.")
    ] = False,
) -> None:
    """Add whatever is untranslated to translations/LANGUAGE, and list what is left to do."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.assignment.lectures import lectures
    from d3pm_solutions.assignment.translations import Translation, translations
    from d3pm_solutions.publishing import catalogue
    from d3pm_solutions.publishing.release import published

    if language == ENGLISH or not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]+)*", language):
        raise InputError(f"{language!r} is not a language to translate into; try zh-TW or ja")
    course = Course.at(Path.cwd())

    def every_text() -> list[Translation]:
        of_masters = (t for each in published(course) for t in translations(each, language))
        return [*of_masters, *lectures(course, language)]

    for translation in every_text():
        translation.update(accept, english)
    lines = (line for each in every_text() for line in (*each.problems(), *each.orphans()))
    left = list(dict.fromkeys(lines))
    if course.owns_the_kit:
        catalogue.update(language)
        left += catalogue.problems(language)
    typer.echo("\n".join(left) or f"translations/{language} is complete.")
