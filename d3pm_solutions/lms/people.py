"""What an LMS says about a person and their work, in a form that names no LMS."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Report:
    """An LMS's word on how late a hand-in is. With no `text`, the LMS has yet to give one."""

    text: str = ""
    days: float | None = None  # None if it does not say
    doubt: str = ""  # for the instructor, if lateness costs marks
    hold: str = ""  # for the instructor in any case
    about: str = ""  # tells one upload from another, if the sheet can
    is_draft: bool = False
    is_rough: bool = False  # a timestamp is better evidence


@dataclass(frozen=True)
class Enrolled:
    """A row of a roster."""

    id: str
    number: str = ""
    name: str = ""
    days_late: float | None = None
    email: str = ""
    group: str = ""
    excused: bool = False
    temporary_id: bool = False  # another assignment has other ids
    excused_by: str = ""  # the title of the column with the EX, if it may be another assignment's
    report: Report | None = None  # on their latest hand-in


@dataclass(frozen=True)
class Sender:
    """What a download says about some of its files."""

    id: str
    name: str = ""
    lms: str = ""  # empty for plain folders
    temporary_id: bool = False
    report: Report | None = None
    doubt: str = ""  # why the files may be somebody else's
    attachments: dict[int, str] = field(default_factory=dict)  # file names, by ids that only grow
