"""`d3pm learn`: a learner's own copy of the notebooks, opened in JupyterLab."""

import os
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from course.errors import InputError
from course.language import speaking
from d3pm_solutions.assignment import DEFAULT, PART_TWO
from d3pm_solutions.cli.options import OWN_FOLDER, AssignmentName, CourseOrUnit
from d3pm_solutions.messages import _


def learn(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where you work.")] = OWN_FOLDER,
    lang: Annotated[
        str | None,
        typer.Option(help="The edition: en or zh-TW.", show_default="the folder's, or en"),
    ] = None,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
    assignment: AssignmentName = DEFAULT,
    course: CourseOrUnit = None,
) -> None:
    """Put the notebooks in a folder, never over existing work, and open JupyterLab."""
    from d3pm_solutions.assignment.course_directory import Assignment, Course, unit
    from d3pm_solutions.publishing import own_copy

    found = (Course.at(course) if course else unit()).assignment(assignment)
    with speaking(language := lang or own_copy.language_of(folder)):
        edition = found.edition(language)
        originals = sorted(edition.glob("[!.]*.*"))
        if not originals:
            raise InputError(f"release/{edition.name} is empty; `d3pm release` writes it")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file; name a folder")
        folder.mkdir(parents=True, exist_ok=True)
        wanted = [path for path in originals if lang or not (folder / path.name).exists()]
        copied = [new for path in wanted if (new := own_copy.place(found, path, folder, language))]
        sentence = _("The unit is in {folder}. Files added: {added}. Left as they were: {kept}.")
        kept = len(originals) - len(copied)
        typer.echo(sentence.format(folder=folder, added=len(copied), kept=kept))
        for path in (path for path in copied if not (edition / path.name).exists()):
            sentence = _("Your own work is kept, so the new language is beside it, in {name}.")
            typer.echo(sentence.format(name=path.name))
        second = Assignment(found.course, PART_TWO).master_paths
        lacks_it = second and not any((folder / path.name).exists() for path in second)
        if assignment == DEFAULT and lacks_it and own_copy.is_finished(found, folder):
            typer.echo(
                _(
                    "You have worked through part one. Part two goes on to your own transformer "
                    "and to language models: `d3pm learn {where}--assignment beyond`."
                ).format(where="" if folder == OWN_FOLDER else f'"{folder}" ')
            )
    if lab:
        # A returning learner gets back the tabs that they left open.
        start = copied[0] if copied and copied[0].name.startswith(originals[0].stem) else folder
        raise typer.Exit(_open_lab(folder.resolve(), start.resolve()))


def _open_lab(folder: Path, start: Path) -> int:
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}", str(start)]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # So that `d3pm` works in JupyterLab's terminal, even if the environment was never activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    server = subprocess.Popen(command, cwd=folder, env={**os.environ, "PATH": path})
    while True:
        with suppress(KeyboardInterrupt):  # Ctrl+C is for JupyterLab, which asks before it stops
            return server.wait()
