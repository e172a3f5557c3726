"""Builds the website of a course, in each of its languages."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from course.errors import InputError
from course.files import write
from course.language import speaking
from d3pm_solutions.assignment.course_directory import Assignment, Course, unit
from d3pm_solutions.assignment.parsing import inlined, read_notebook
from d3pm_solutions.assignment.parts import PARTS
from d3pm_solutions.common import material
from d3pm_solutions.common.messages import _
from d3pm_solutions.grading.isolation.capacity import default_jobs
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.publishing import giveaways, student_edition
from d3pm_solutions.publishing.chapters import Chapter, Homes, Say, chapters, homes_of
from d3pm_solutions.publishing.printing import reader
from d3pm_solutions.publishing.rendering import render
from d3pm_solutions.publishing.site import (
    answering,
    fetching,
    folder,
    generating,
    pages,
    practising,
    searching,
    tasks,
)
from d3pm_solutions.publishing.site.figures import Figures
from d3pm_solutions.publishing.slides import decks, lecturing

_OUR_PAGES = ("index", "search", "glossary")


def build(course: Course, out: Path, names: Sequence[str], say: Say, warn: Say) -> None:
    """Publishes those assignments, or the default ones. `out` changes only once all is built."""
    folder.own_files(out)
    homes = _homes(course, names)
    if not names and (left := [a.name for a in course.assignments if _is_left_out(a, homes)]):
        say(f"Left out: {', '.join(left)}. To choose what is published, use --assignment.")
    for line in giveaways.given_away(course, (master for _assignment, master in homes.values())):
        warn(line)
    lectures = {each: lecturing.read(course, homes, each, warn) for each in course.languages}
    libraries = _libraries(warn)
    live = {master: tasks.tasks_of(master) for _assignment, master in homes.values() if libraries}
    with tempfile.TemporaryDirectory() as temporary:
        site, sources, texts = (Path(temporary, name) for name in ("site", "sources", "texts"))
        done: list[Chapter] = []
        for chapter in chapters(homes, course.languages, say, warn):
            assignment, master, language = chapter.assignment, chapter.master, chapter.language
            tell = warn if language == course.language else lambda _line: None
            context = pages.Context(
                master,
                chapter.run,
                tasks=live.get(master),
                figures=Figures(assignment.files),
                colab=student_edition.colab_link(assignment, master, language),
                others=homes,
                practice=_write_practice(chapter, site),
                slides=_write_slides(chapter, lectures[language].get(chapter.name), site, tell),
            )
            _write_page(chapter, context, sources, site)
            for fault in context.figures.faults:
                tell(f"{master.name}: {fault}")
            done.append(chapter)
        python = answering.write_python(site, libraries, live) if libraries else {}
        for language in course.languages:
            has_reader = _write_reader([c for c in done if c.language == language], site, warn)
            source = sources / language
            _write_front_page(course, homes, language, source, bool(python), has_reader)
            with speaking(language):
                answering.write_settings(source, language, python)
        with ThreadPoolExecutor(default_jobs(Limits())) as workers:
            warnings = workers.map(
                lambda each: generating.generate(sources / each, site / _folder(course, each)),
                course.languages,
            )
            for line in dict.fromkeys(line for lines in warnings for line in lines):
                warn(line)
        searching.write_texts(site, texts)
        generating.add_shared_files(site, texts)
        for name, content in decks.scripts().items():
            write(site / decks.FOLDER / name, content)
        write(site / "LICENSE.txt", (material.ROOT / "LICENSE").read_bytes())
        folder.replace(out, site)


def _homes(course: Course, names: Sequence[str]) -> Homes:
    """A later part shows answers to an earlier one, so a class's site has it only if named."""
    is_the_unit = course.root.samefile(material.ROOT)
    usual = [part.name for part in PARTS.values() if is_the_unit or not part.builds_on]
    homes = homes_of(course, names or usual)
    for name in (name for name in homes if name in _OUR_PAGES):
        path = homes[name][0].source / f"{name}.ipynb"
        raise InputError(f"{path}: another page is called {name}; rename this one")
    return homes


def _libraries(warn: Say) -> dict[str, bytes]:
    """Empty if they cannot be had."""
    try:
        return fetching.libraries()
    except fetching.Unavailable as error:
        warn(
            "The exercises can only be read on this site, since Python for the browser could not "
            f"be fetched: {error}. Mend that and build again to have them checked in the page."
        )
        return {}


def _is_left_out(assignment: Assignment, homes: Homes) -> bool:
    return any(path.stem not in homes for path in assignment.master_paths)


def _write_practice(chapter: Chapter, site: Path) -> str:
    """Returns the path of the questions from the page. Empty if the notebook has none."""
    with speaking(chapter.language):
        pools = practising.pools_of(chapter.name)
    if not pools:
        return ""
    path = f"{practising.FOLDER}/{chapter.name}.json"
    write(_beside(chapter, site) / path, pools)
    return path


def _write_slides(chapter: Chapter, lecture: lecturing.Text | None, site: Path, warn: Say) -> str:
    """The same for its lecture, which goes out without the notes."""
    if not lecture:
        return ""
    top = "../../" if _folder(chapter.assignment.course, chapter.language) else "../"
    slides = lecturing.shown(lecture, chapter, warn, with_notes=False)
    path = f"{decks.FOLDER}/{chapter.name}.html"
    write(_beside(chapter, site) / path, decks.page(slides, chapter.language, top + decks.FOLDER))
    return path


def _write_reader(in_one_language: list[Chapter], site: Path, warn: Say) -> bool:
    """A site is of use without it, so a missing font does not stop the build."""
    try:
        content = reader.pdf(in_one_language, paper="a4")
    except InputError as error:
        warn(f"The site has no {reader.FILE} in {in_one_language[0].language}: {error}")
        return False
    write(_beside(in_one_language[0], site) / reader.FILE, content)
    return True


def _write_page(chapter: Chapter, context: pages.Context, sources: Path, site: Path) -> None:
    """The page's source, for Sphinx, its figures, and the notebook that it offers."""
    language, file = chapter.language, f"{chapter.name}.ipynb"
    with speaking(language):
        page = pages.page(chapter.edition, context)
    for name, content in chapter.assignment.files.items():  # the prose may show or link to one
        write(sources / language / name, content)
    write(sources / language / file, nbformat.writes(page).encode())
    beside = {**context.figures.used, context.download: nbformat.writes(chapter.edition).encode()}
    for path, content in beside.items():
        write(_beside(chapter, site) / path, content)


def _write_front_page(
    course: Course, homes: Homes, language: str, source: Path, has_python: bool, has_reader: bool
) -> None:
    contents: dict[str, list[str]] = {}
    for name, (assignment, _master) in homes.items():
        contents.setdefault(assignment.title, []).append(name)
    opening = read_notebook(unit().assignment().master_paths[0]).cells[0]
    switch = {}
    for other in (other for other in course.languages if other != language):
        with speaking(other):
            # Translators: the name of your own language, in that language.
            switch[other] = _("English"), _folder(course, other)
    top = "../" if _folder(course, language) else ""
    with speaking(language):
        front = render(
            "site/front.md",
            samples=inlined(opening, "(attachment:samples.png)"),
            contents=contents,
            notebooks=list(homes),
            teasers=[p.teaser for p in PARTS.values() if p.teaser and p.notebooks[-1] in homes],
            repository=student_edition.repository(course),
            language=language,
            top=top,
            has_python=has_python,
            reader=reader.FILE if has_reader else "",
        )
        generating.configure(source, language, list(homes), top, switch)
    write(source / "index.md", front.encode())


def _beside(chapter: Chapter, site: Path) -> Path:
    """The folder of its page."""
    return site / _folder(chapter.assignment.course, chapter.language)


def _folder(course: Course, language: str) -> str:
    """From the top of the site, where the course's own language is."""
    return "" if language == course.language else f"{language}/"
