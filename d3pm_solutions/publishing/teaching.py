"""`d3pm teach`: a deck and a tutorial for each notebook, the reader, and the class's mistakes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from course.errors import InputError
from course.files import write
from course.language import speaking
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.parts import PARTS
from d3pm_solutions.grading.commands.transaction import transaction
from d3pm_solutions.publishing import cells
from d3pm_solutions.publishing.chapters import Chapter, Say, chapters, homes_of
from d3pm_solutions.publishing.printing import reader, tutorial
from d3pm_solutions.publishing.slides import decks, lecturing, mistakes


def build(
    course: Course, out: Path, names: Sequence[str], language: str, paper: str, say: Say, warn: Say
) -> None:
    """For those assignments, or else for each of the unit's parts that the course has.

    The slides are written first, since they need no font on this machine.
    """
    if language not in course.languages:
        raise InputError(f"no language {language!r}; choose from {', '.join(course.languages)}")
    course.require_private(out)
    out.mkdir(parents=True, exist_ok=True)
    parts = [each.name for each in course.assignments if each.name in PARTS]
    homes = homes_of(course, names or parts or [course.assignment().name])
    lectures = lecturing.read(course, homes, language, warn)
    reviews = dict(_mistakes(course, language))
    done = list(chapters(homes, [language], say, warn))
    for chapter in done:
        if lecture := lectures.get(chapter.name):
            slides = lecturing.shown(lecture, chapter, warn, with_notes=True)
            write(out / decks.FOLDER / f"{chapter.name}.html", decks.page(slides, language))
        else:
            say(f"{chapter.name} has no slides. To give it some, write lectures/{chapter.name}.md")
    for name, review in reviews.items():
        path = out / decks.FOLDER / f"mistakes-{name}.html"
        if review:
            write(path, decks.page(review, language))
            say(f"The commonest mistakes in {name}: {path}")
        else:
            path.unlink(missing_ok=True)  # it would be of earlier marks
            say(f"No mistake in {name} has been named so far, so it has no deck of them")
    for chapter in done:
        with speaking(language):
            for file, content in tutorial.pdfs(chapter.name, _subject(chapter), paper).items():
                write(out / tutorial.FOLDER / file, content)
    write(out / reader.FILE, reader.pdf(done, paper))


def _mistakes(course: Course, language: str) -> Iterator[tuple[str, list[decks.Shown]]]:
    """The slides for each assignment that has been graded, whichever is being taught."""
    if not course.state.exists():
        return
    with transaction(course) as change:
        tables = change.tables()
    for name, table in tables.items():
        if any(each.total is not None for each in table):
            yield name, mistakes.slides(Assignment(course, name), table, language)


def _subject(chapter: Chapter) -> str:
    """Its title, as plain text."""
    title = cells.titled(chapter.edition.cells, chapter.name)[0].source.lstrip().partition("\n")[0]
    return title.removeprefix("# ").replace("`", "")
