"""Asks each LMS whether a file or a sheet is its own."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from course.errors import InputError
from d3pm_solutions.lms import canvas, moodle
from d3pm_solutions.lms.people import Sender
from d3pm_solutions.lms.sheets import Sheet, readings

ADVICE = (
    "Put each student's files in a folder that has their id as its name. "
    "For one student's work, add --student ID"
)
NO_GRADE_SHEET = "it is neither Canvas's gradebook export nor Moodle's grading worksheet"
_NOT_READ = {  # each of these has a name for every attempt, and not for every student
    "Blackboard": re.compile(r"_attempt_\d{4}-\d\d-\d\d"),
    "Brightspace": re.compile(r"^\d+-\d+ - .+ - .*\d{4}"),
}


def sender_of(path: PurePosixPath, known: Collection[str]) -> tuple[Sender, PurePosixPath] | None:
    """Whose a file in a download is, and its path within their work. None if no LMS named it."""
    for system, sign in _NOT_READ.items():
        if sign.search(path.parts[0]) and not moodle.sender_of(path):
            raise InputError(f"it is laid out as {system} does, which d3pm does not read. {ADVICE}")
    return moodle.sender_of(path) or canvas.sender_of(path, known)


def read_sheet(data: bytes, encoding: str = "") -> Sheet:
    """By whichever reading finds the most headings."""
    sheets = (moodle.worksheet(s) or canvas.gradebook(s) or s for s in readings(data, encoding))
    usable = [sheet for sheet in sheets if sheet.columns.keys() & {"id", "number"}]
    if not usable:
        raise InputError("no column is headed id, student_id, student_number or 學號")
    sheet = max(usable, key=lambda each: len(each.columns))
    if type(sheet) is Sheet and (fault := moodle.rearranged(sheet) or canvas.rearranged(sheet)):
        raise InputError(fault)
    return sheet
