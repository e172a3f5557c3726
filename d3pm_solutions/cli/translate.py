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
    from d3pm_solutions.assignment.translations import translations
    from d3pm_solutions.publishing import catalogue
    from d3pm_solutions.publishing.release import published

    if language == ENGLISH or not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]+)*", language):
        raise InputError(f"{language!r} is not a language to translate into; try zh-TW or ja")
    course = Course.at(Path.cwd())
    left = []
    for assignment in published(course):
        for translation in translations(assignment, language):
            translation.update(accept, english)
        lines = (
            line
            for each in translations(assignment, language)
            for line in (*each.problems(), *each.orphans())
        )
        left += [line for line in lines if line not in left]
    if course.owns_the_kit:
        catalogue.update(language)
        left += catalogue.problems(language)
    typer.echo("\n".join(left) or f"translations/{language} is complete.")
