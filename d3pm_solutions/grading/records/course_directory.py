"""Where things are in a course directory, which its `nbgrader_config.py` may rearrange."""

import glob
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import filelock
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from course.errors import InputError
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.records import storage
from d3pm_solutions.material import ASSIGNMENT


@dataclass(frozen=True)
class Settings:
    """Kept from run to run, and shared with plain `nbgrader autograde`."""

    seed: int = field(default_factory=lambda: secrets.randbits(32))
    limits: Limits = field(default_factory=Limits)
    late_penalty: float = 0  # per cent of the marks earned, for each day or part of one


@dataclass(frozen=True)
class Course:
    nbgrader: CourseDirectory

    @classmethod
    def at(cls, root: Path) -> Self:
        file = root / "nbgrader_config.py"
        if not file.is_file():
            raise InputError(
                f"{root.absolute()} is not a course directory: it has no nbgrader_config.py. "
                "Name one with --course, or make one with `d3pm init DIR`"
            )
        try:
            config: Config = PyFileConfigLoader(file.name, str(root)).load_config()
        except Exception as error:
            raise InputError(f"{file} fails: {type(error).__name__}: {error}") from error
        config.CourseDirectory.root = str((root / config.CourseDirectory.get("root", "")).resolve())
        return cls(CourseDirectory(config=config))

    @property
    def root(self) -> Path:
        return Path(self.nbgrader.root)

    @property
    def state(self) -> Path:
        return self.root / "grading"

    @property
    def source(self) -> Path:
        return self._folder(self.nbgrader.source_directory, ".")

    def submitted(self, student: str) -> Path:
        return self._folder(self.nbgrader.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._folder(self.nbgrader.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        """Beside the folder that `nbgrader generate_feedback` owns, and empties."""
        folder = self._folder(self.nbgrader.feedback_directory, student)
        return folder.with_name(f"{folder.name}.html")

    def students(self) -> list[str]:
        """Everyone who has a folder of submitted work."""
        before, after = str(self.submitted("\0")).split("\0")
        pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
        folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        return sorted(m[1] for f in folders if Path(f).is_dir() and (m := pattern.fullmatch(f)))

    def settings(self) -> Settings:
        path = self.state / "settings.json"
        if not (saved := storage.read_json(path)):
            return self.keep(Settings())
        try:
            return Settings(**{**saved, "limits": Limits(**saved["limits"])})
        except (TypeError, KeyError) as error:
            raise InputError(f"{path} has a wrong or missing setting: {error}") from error

    def keep(self, settings: Settings) -> Settings:
        storage.write_json(self.state / "settings.json", asdict(settings))
        return settings

    def roster(self) -> list[Enrolled]:
        saved = storage.read_json(self.state / "roster.json")
        return [Enrolled(**row) for row in saved.get("students", ())]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases this lock when its process ends, however that happens."""
        self.state.mkdir(exist_ok=True)
        lock = filelock.FileLock(self.state / "lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(
                f"another run is already grading {self.root}. Wait for it to end, then try again"
            ) from error
        try:
            yield
        finally:
            lock.release()

    def _folder(self, step: str, student: str) -> Path:
        return Path(self.nbgrader.format_path(step, student, ASSIGNMENT))
