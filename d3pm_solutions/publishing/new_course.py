"""Makes an instructor's nbgrader course directory."""

import shutil
import subprocess
import sys
from pathlib import Path

from course.errors import InputError
from course.language import ENGLISH, require_language
from d3pm_solutions import material
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.publishing.release import release

_PARTS = ("source", "translations", "nbgrader_config.py", "release", "gradebook.db")


def create(path: Path, language: str = ENGLISH) -> None:
    """Copies the masters there, and generates the assignments. On failure, it leaves nothing."""
    require_language(language)
    if taken := [part for part in _PARTS if (path / part).exists()]:
        advice = "choose a new folder. To give a course part two, run `d3pm add beyond` in it"
        raise InputError(f"{path} already has {taken[0]}; {advice}")
    path.mkdir(parents=True, exist_ok=True)
    try:
        _fill(path.resolve(), language)
    except BaseException:
        for part in (path / part for part in _PARTS):
            if part.is_dir():
                shutil.rmtree(part, ignore_errors=True)
            elif part.exists():
                part.unlink()
        raise


def _fill(root: Path, language: str) -> None:
    # The messages are those of the installed kit, so only the prose is the instructor's to edit.
    skipped = shutil.ignore_patterns(".*", "*.po")
    for part in ("source", "translations"):
        shutil.copytree(material.ROOT / part, root / part, ignore=skipped)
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
