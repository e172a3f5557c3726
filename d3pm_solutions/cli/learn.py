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
from course.language import ENGLISH, speaking
from d3pm_solutions.assignment import DEFAULT
from d3pm_solutions.cli.options import AssignmentName, CourseOrUnit
from d3pm_solutions.messages import _


def learn(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where you work.")] = Path(
        "my-d3pm"
    ),
    lang: Annotated[str, typer.Option(help="The edition: en or zh-TW.")] = ENGLISH,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
    assignment: AssignmentName = DEFAULT,
    course: CourseOrUnit = None,
) -> None:
    """Put the notebooks in a folder, never over existing work, and open JupyterLab."""
    from d3pm_solutions.assignment.course_directory import Course, unit

    with speaking(lang):
        edition = (Course.at(course) if course else unit()).assignment(assignment).edition(lang)
        originals = sorted(edition.glob("[!.]*.*"))
        if not originals:
            raise InputError(f"release/{edition.name} is empty; `d3pm release` writes it")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file; name a folder")
        folder.mkdir(parents=True, exist_ok=True)
        copied = [path for path in originals if _copy_unless_there(path, folder / path.name)]
        sentence = _("The unit is in {folder}. Files added: {added}. Left as they were: {kept}.")
        kept = len(originals) - len(copied)
        typer.echo(sentence.format(folder=folder, added=len(copied), kept=kept))
        if kept:
            typer.echo(_("For a fresh copy, or another language, name a new folder."))
    if lab:
        # A returning learner gets back the tabs that they left open.
        start = folder / originals[0].name if originals[0] in copied else folder
        raise typer.Exit(_open_lab(folder.resolve(), start.resolve()))


def _copy_unless_there(original: Path, target: Path) -> bool:
    content = original.read_bytes()
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:  # half a notebook would pass for the learner's own next time
        target.unlink()
        raise
    return True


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
