"""Due dates and timestamps. nbgrader takes `+0800` for 800 seconds, and ignores `+08:00`."""

import re
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from course.errors import InputError
from course.text import decode
from d3pm_solutions.grading.intake.files import read_from_disk

_TIME = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)[T ]+(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?) *"
    r"(?:(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?|(?P<zone>Z|UTC|GMT|\w+/[\w/+-]+))?"
)


def to_utc(text: str, need_zone: bool = True) -> datetime:
    """A time in UTC with no zone attached, as the gradebook holds it."""
    found = _TIME.fullmatch(text.strip())
    if not found or (need_zone and not (found["sign"] or found["zone"])):
        raise InputError(
            f"{text.strip()[:80]!r} is not a date, a time and a zone, "
            "such as '2027-03-01 23:59 +08:00' or '2027-03-01 23:59 Asia/Taipei'"
        )
    offset = (
        f"{found['sign']}{found['hours']:0>2}:{found['minutes'] or '00'}" if found["sign"] else ""
    )
    try:
        time = datetime.fromisoformat(f"{found['date']}T{found['time']}{offset}")
        if not offset:
            time = time.replace(
                tzinfo=ZoneInfo(found["zone"]) if "/" in (found["zone"] or "") else UTC
            )
    except (ValueError, KeyError, OSError) as error:
        raise InputError(f"{text.strip()!r} is not a real time: {error}") from error
    return time.astimezone(UTC).replace(tzinfo=None)


def of_submission(folder: Path) -> datetime | None:
    """The time that nbgrader's exchange wrote into a student's folder, if it did."""
    path = folder / "timestamp.txt"
    text = decode(read_from_disk(path)) if path.exists() else ""
    if text is None:
        raise InputError("it is not in Unicode. Save it as UTF-8")
    return to_utc(text, need_zone=False) if text.strip() else None


def mend_nbgrader() -> None:
    """Makes nbgrader's own commands and the formgrader read an offset correctly.

    nbgrader has no setting or plugin for this, so its function is replaced where it is used.
    """
    import nbgrader.apps.api
    import nbgrader.coursedir
    import nbgrader.utils

    stock = nbgrader.utils.parse_utc
    if stock.__module__ == __name__:
        return

    def parse_utc(time: datetime | str | None) -> datetime | None:
        has_offset = isinstance(time, str) and re.search(r":\d\d(\.\d+)? *(UTC|GMT)?[+-]\d", time)
        return to_utc(str(time)) if has_offset else stock(time)

    for module in (nbgrader.utils, nbgrader.coursedir, nbgrader.apps.api):
        module.parse_utc = parse_utc
