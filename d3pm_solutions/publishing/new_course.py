"""Makes an instructor's nbgrader course directory."""

import shutil
import subprocess
import sys
from pathlib import Path

from course.errors import InputError
from course.language import ENGLISH, require_language
from d3pm_solutions.assignment import lectures
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.common import material
from d3pm_solutions.publishing import diagrams
from d3pm_solutions.publishing.release import release

_COPIED = ("source", "translations", lectures.FOLDER)
_MADE = (*_COPIED, "nbgrader_config.py", "release", "gradebook.db")


def create(path: Path, language: str = ENGLISH) -> None:
    """Copies the masters there, and generates the assignments. On failure, it leaves nothing."""
    require_language(language)
    if taken := [each for each in _MADE if (path / each).exists()]:
        advice = "choose a new folder. To give a course a part that it lacks, use `d3pm add`"
        raise InputError(f"{path} already has {taken[0]}; {advice}")
    path.mkdir(parents=True, exist_ok=True)
    try:
        _fill(path.resolve(), language)
    except BaseException:
        for each in (path / each for each in _MADE):
            if each.is_dir():
                shutil.rmtree(each, ignore_errors=True)
            elif each.exists():
                each.unlink()
        raise


def _fill(root: Path, language: str) -> None:
    # Messages and diagrams are the installed unit's, so only the prose is the instructor's to edit.
    skipped = shutil.ignore_patterns(".*", "*.po", diagrams.FOLDER)
    for each in _COPIED:
        shutil.copytree(material.ROOT / each, root / each, ignore=skipped)
    config = (material.ROOT / "nbgrader_config.py").read_text(encoding="utf-8")
    config = config.replace(
        'StudentEdition.language = "en"', f'StudentEdition.language = "{language}"'
    )
    (root / "nbgrader_config.py").write_text(config, encoding="utf-8")
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "*"]
    run = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", errors="replace")
    if run.returncode:
        lines = [line for line in run.stderr.splitlines() if "error" in line.lower()] or [
            run.stderr[-300:]
        ]
        raise InputError(f"nbgrader could not generate the assignment: {lines[-1].strip()}")
    release(Course.at(root))
