"""What a course remembers from run to run, and the lock that keeps two runs apart."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import filelock

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.records import storage


@dataclass(frozen=True)
class Settings:
    """Shared by all of a course's assignments, and with plain `nbgrader autograde`."""

    seed: int = field(default_factory=lambda: secrets.randbits(32))
    limits: Limits = field(default_factory=Limits)
    late_penalty: float = 0  # per cent of the marks earned, for each day or part of one


def read_settings(course: Course) -> Settings:
    """New ones, with a new seed, if the course has none yet."""
    path = course.state / "settings.json"
    if not (saved := storage.read_json(path)):
        return Settings()
    try:
        return Settings(**{**saved, "limits": Limits(**saved["limits"])})
    except (TypeError, KeyError) as error:
        raise InputError(f"{path} has a wrong or missing setting: {error}") from error


def keep_settings(course: Course, settings: Settings) -> None:
    storage.write_json(course.state / "settings.json", asdict(settings))


def read_roster(course: Course) -> list[Enrolled]:
    saved = storage.read_json(course.state / "roster.json")
    return [Enrolled(**row) for row in saved.get("students", ())]


def keep_roster(course: Course, roster: list[Enrolled]) -> None:
    storage.write_json(course.state / "roster.json", {"students": list(map(asdict, roster))})


@contextmanager
def locked(course: Course) -> Iterator[None]:
    """The system releases this lock when its process ends, however that happens."""
    course.state.mkdir(exist_ok=True)
    lock = filelock.FileLock(course.state / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(
            f"another run is already grading {course.root}. Wait for it to end, then try again"
        ) from error
    try:
        yield
    finally:
        lock.release()
