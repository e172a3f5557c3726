"""Opens the database, keeps a copy of it, and refuses one that is damaged, lost or out of date."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import filelock
import sqlalchemy as sql
from nbgrader import api
from pydantic import ValidationError

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.grading.record import journal

COPY = "gradebook-copy.db"


class Lost(InputError):
    """The database cannot be believed."""

    def __init__(self, course: Course, cause: str) -> None:
        copy, flag = course.state / COPY, "d3pm grade --new-gradebook"
        cure = (
            f"Copy {copy} over it, or have that done with `{flag}`. Only marks typed since the "
            "last command are not in that copy"
            if _revision_of(copy) is not None
            else f"Restore it, or run `{flag}` to start from submitted/, with everyone under review"
        )
        super().__init__(f"{_file(course) or 'the gradebook'} {cause}. {cure}")


@contextmanager
def locked(course: Course) -> Iterator[None]:
    """The system releases this lock when its process ends, however that happens."""
    course.state.mkdir(exist_ok=True)
    try:
        with filelock.FileLock(course.state / "lock", blocking=False):
            yield
    except filelock.Timeout as error:
        raise InputError(
            f"another run is already grading {course.root}. Wait for it to end, then try again"
        ) from error


@contextmanager
def connected(course: Course, create: bool = False) -> Iterator[sql.Connection]:
    """Unless told to `create` one, an empty database stands for a file that is not there."""
    url, path = course.nbgrader.db_url, _file(course)
    engine = sql.create_engine("sqlite://" if path and not (path.exists() or create) else url)
    try:
        if create and not {*api.Base.metadata.tables} <= {*sql.inspect(engine).get_table_names()}:
            api.Gradebook(url, course.nbgrader.course_id or "default_course").close()
        with engine.connect() as database:
            yield database
    except (zlib.error, ValidationError) as error:
        raise Lost(course, "is damaged") from error
    except (sql.exc.DatabaseError, api.InvalidEntry) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        if any(sign in cause for sign in ("not a database", "malformed", "no such", "decode")):
            raise Lost(course, "is damaged") from error
        raise InputError(
            f"the gradebook cannot be used: {cause}. Nothing in it was changed. "
            "Mend the cause and run this again"
        ) from error
    finally:
        engine.dispose()


def require_whole(course: Course, database: sql.Connection) -> None:
    if _file(course) and database.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
        raise Lost(course, "is damaged")
    revision = journal.revision(database)
    if revision < (_revision_of(course.state / COPY) or 0):
        raise Lost(course, "is older than the last command" if revision else "has lost the record")


def keep_a_copy(course: Course) -> None:
    """Of a gradebook in SQLite. A database server has its own backups."""
    if (path := _file(course)) and _revision_of(path) != _revision_of(course.state / COPY):
        with closing(sqlite3.connect(":memory:")) as copy:
            copy.deserialize(snapshot(course))
            copy.execute("DELETE FROM d3pm_fact WHERE kind = 'Outbox'")  # it is about to be done
            copy.commit()
            write(course.state / COPY, copy.serialize())


def snapshot(course: Course) -> bytes:
    if not (path := _file(course)):
        return b""
    with closing(sqlite3.connect(path)) as database:
        return database.serialize()


def set_aside(course: Course) -> Path:
    """Copies the gradebook and the tables to a new folder, since they are about to be replaced."""
    folder = next(p for n in count(1) if not (p := course.state / f"lost-gradebook-{n}").exists())
    for each in (*course.root.glob("grades*.csv"), course.root / "term.csv", _file(course)):
        if each and each.exists():
            write(folder / each.name, each.read_bytes())
    return folder


def restore(course: Course) -> None:
    if (path := _file(course)) and _revision_of(course.state / COPY) is not None:
        write(path, (course.state / COPY).read_bytes())


def start_anew(course: Course, aside: Path) -> None:
    """A gradebook that is whole, and has only lost the record, keeps the marks typed in it."""
    if (copy := course.state / COPY).exists():
        write(aside / COPY, copy.read_bytes())
        copy.unlink()
    if (path := _file(course)) and _revision_of(path) != 0:
        path.unlink(missing_ok=True)


def _file(course: Course) -> Path | None:
    url = sql.make_url(course.nbgrader.db_url)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def _revision_of(path: Path) -> int | None:
    """None if there is no such database."""
    engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)), poolclass=sql.NullPool)
    if path.is_file():
        with suppress(sql.exc.DatabaseError), engine.connect() as database:
            return journal.revision(database)
    return None
