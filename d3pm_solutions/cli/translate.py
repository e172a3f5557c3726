"""`d3pm translate`: the files that a translator fills in."""

import re
from pathlib import Path
from typing import Annotated

import typer

from course.errors import InputError
from course.language import ENGLISH


def translate(
    language: Annotated[str, typer.Argument(help="A language tag, such as zh-TW or ja.")],
) -> None:
    """Add whatever is untranslated to translations/LANGUAGE, and list what is left to do."""
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.publishing import catalogue, prose
    from d3pm_solutions.publishing.release import published

    if language == ENGLISH or not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]+)*", language):
        raise InputError(f"{language!r} is not a language to translate into; try zh-TW or ja")
    course = Course.at(Path.cwd())
    left = []
    for assignment in published(course):
        for translation in prose.translations(assignment, language):
            translation.add_missing()
        left += [line for line in prose.problems(assignment, language) if line not in left]
    if course.owns_the_kit:
        catalogue.update(language)
        left += catalogue.problems(language)
    typer.echo("\n".join(left) or f"translations/{language} is complete.")
