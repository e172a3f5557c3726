"""How late a notebook is, and what that costs. What is not known is asked, and not charged."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from d3pm_solutions.grading.record.facts import Deadline, HandIn, When

DAY = timedelta(days=1)

# An instructor's own nbgrader plugin: the penalty, by student, marks and seconds late.
Plugin = Callable[[str, float, float], float | None]

_EARLIER = (
    "it is not known how late an earlier hand-in was, so its notebooks are charged the roster's "
    "days_late too"
)
_NOT_FOR_THIS = (
    "the roster's days_late was not given for this hand-in. Give a roster that has it anew, "
    "or settle this to keep it"
)


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # a part of one counts. None if it is not known
    seconds: float = 0
    source: str = ""  # the evidence, for `d3pm explain`. Empty if there is none
    doubt: str = ""
    is_by_deadline: bool = False  # as opposed to somebody's word


def of_notebook(
    when: When,
    later: list[HandIn],
    days_late: float | None,
    deadline: Deadline,
) -> Lateness:
    """`when` is that of the hand-in that first had its work, and `days_late` is the roster's."""
    own = _by_evidence(when, deadline)
    if days_late is None:  # nothing is later than what followed it, as when that had an extension
        after = (_by_evidence(each.when, deadline) for each in later if not each.is_chosen)
        sure = (each for each in after if each.source and each.days is not None and not each.doubt)
        bounds = [each for each in sure if own.days is not None or not each.days]
        return min([own, *bounds], key=_rank)
    said = _of_days(days_late, "the roster's days_late")
    if not later:
        is_stale = (
            _rank(own) > _rank(said) if when.days_late is None else when.days_late != days_late
        )
        return replace(said, doubt=_NOT_FOR_THIS if is_stale else "")
    if when.days_late is not None:
        then = _of_days(when.days_late, "the roster's days_late at the time")
        own = min([own, then], key=_rank) if own.source else then
    if own.days is None and days_late > (1 if own.source else 0):
        return replace(said, doubt=_EARLIER)
    return min([own, said], key=_rank)


def _rank(late: Lateness) -> float:
    return math.inf if late.days is None else late.seconds


def extended(deadline: Deadline, extension: timedelta | None) -> Deadline:
    return (
        replace(deadline, at=_after(deadline, extension)) if extension and deadline.at else deadline
    )


def penalty(
    late: Lateness, score: float, rate: float, student: str, plugin: Plugin | None
) -> float:
    if not late.days:
        return 0
    cost = plugin(student, score, late.seconds) if plugin and not rate else None
    return min(max(cost or late.days * rate / 100 * score, 0), score)


def _by_evidence(when: When, deadline: Deadline) -> Lateness:
    last = when.reports[-1] if when.reports else None
    is_exact = any(each.days is not None and not each.is_rough for each in when.reports)
    if when.timestamp and deadline.at and not is_exact:
        seconds = max(0, (when.timestamp - deadline.at).total_seconds())
        start = max(0, int(seconds / DAY.total_seconds()) - 1)
        days = next(n for n in count(start) if when.timestamp <= _after(deadline, n * DAY))
        source = f"a timestamp of {when.timestamp:%Y-%m-%d %H:%M:%S} UTC"
        return Lateness(days, seconds, source, is_by_deadline=True)
    if last is None:
        return Lateness()
    known = [(each.days, each.text) for each in when.reports if each.days is not None]
    if not known:
        return Lateness(None, 0, last.text and f"the LMS's {last.text!r}", last.doubt)
    days_said, text = min(known)  # the same files, reported again, are no later
    least = _of_days(days_said, f"the LMS's {text!r}")
    worst = max({each.about: each for each in when.reports}.values(), key=lambda r: r.days or 0)
    doubt = (
        f"the LMS has said both {text!r} and {worst.text!r} of these files. If there is a newer "
        "hand-in, grade a fresh download. If the later is right for these, give it as days_late"
    )
    is_later = math.ceil(worst.days or 0) > (least.days or 0)
    return replace(least, doubt=doubt if is_later else last.doubt)


def _of_days(days: float, source: str) -> Lateness:
    return Lateness(math.ceil(days), days * DAY.total_seconds(), source)


def _after(deadline: Deadline, span: timedelta) -> datetime:
    """By the wall clock of the deadline's zone, on which a day may have 23 or 25 hours."""
    assert deadline.at
    local = deadline.at.replace(tzinfo=UTC).astimezone(ZoneInfo(deadline.zone))
    return (local + span).astimezone(UTC).replace(tzinfo=None) if span else deadline.at
