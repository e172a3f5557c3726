"""`d3pm export`: fills in the instructor's own sheet, and packs the feedback to go with it."""

import math
from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path

from course.errors import InputError
from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading import classroom
from d3pm_solutions.grading.intake import moodle
from d3pm_solutions.grading.intake.identity import same_people
from d3pm_solutions.grading.intake.roster import Enrolled, people
from d3pm_solutions.grading.intake.sheets import read_sheet
from d3pm_solutions.grading.records import arrivals, decisions, gradebook, settings
from d3pm_solutions.grading.records.standings import Standing, standings
from d3pm_solutions.grading.reports import feedback, lms
from d3pm_solutions.grading.reports.wording import number
from d3pm_solutions.zips import zipped

_ABSENT = "nothing handed in"


def export(
    assignment: Assignment,
    path: Path,
    out: Path,
    column: str | None,
    scale: bool,
    options: classroom.Options,
) -> str:
    """Returns what to tell the instructor. The marks are brought up to date first."""
    data, marks_file, zip_file = path.read_bytes(), out / "marks.csv", out / "feedback.zip"
    if path.resolve() == marks_file.resolve():
        raise InputError(f"{path} would be overwritten. Give another folder as --out")
    try:
        sheet = read_sheet(data, options.encoding)
        target = lms.marks_column(sheet, assignment, column)
        rows = people(sheet, target.at)
    except InputError as error:
        raise InputError(f"the sheet {path} cannot be used: {error}") from error
    summary, faults = classroom.grade_class(None, assignment, replace(options, encoding=""))
    if faults:
        raise InputError(f"nothing was exported.\n{summary}")
    placed, unplaced = _placed(assignment, rows)
    out_of, maximum = assignment.points, target.maximum
    factor = maximum / out_of if scale and maximum and out_of else 1
    ceiling = maximum if sheet.is_moodle and maximum else math.inf
    has_penalty = bool(settings.read_settings(assignment).late_penalty)
    gone = decisions.who_dropped(assignment.course, list(rows.values()))

    marks, pages, left_out = {}, {}, []
    for at, (line, row) in enumerate(rows.items()):
        standing = placed.get(line)
        mark = round(factor * (standing.total or 0), 2) if standing else 0
        reason = "dropped" if at in gone else _why_not(row, standing, has_penalty)
        if reason == _ABSENT and unplaced:
            reason += " that is known to be theirs"
        if not reason and mark > ceiling:
            reason = f"{number(mark)} is above the sheet's maximum, so Moodle would skip it"
        if standing and not reason:
            marks[line], pages[row] = mark, _feedback(assignment, standing, row, sheet.is_moodle)
        else:
            left_out.append(f"  {row.id} {row.name}: {reason}")
    encoding = "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
    write(marks_file, target.filled_in(marks).encode(encoding))
    write(zip_file, zipped(dict(filter(None, pages.values()))))

    lines = [
        f"Marks in the column {sheet.headings[target.at]!r} of {marks_file}: {len(marks)}.",
        f"Their feedback is in {zip_file}.",
    ]
    if left_out:
        lines += ["Left out, so that their marks in the LMS stay as they are:", *left_out]
    if unplaced:
        lines.append(f"Graded, but matched to no row of the sheet: {', '.join(unplaced)}")
    if bare := [row.id for row, page in pages.items() if not page]:
        lines.append(
            f"No feedback for {', '.join(bare)}: Canvas takes it only in reply to a notebook or a "
            "zip from its own download. Send their pages from feedback/."
        )
    if maximum not in (None, out_of):
        done = "were scaled" if scale else "are NOT scaled. Change it in the LMS, or add --scale"
        lines.append(f"The sheet's maximum is {maximum:g}. The marks, out of {out_of:g}, {done}.")
    return "\n".join(lines)


def _feedback(
    assignment: Assignment, standing: Standing, row: Enrolled, is_moodle: bool
) -> tuple[str, bytes] | None:
    page = feedback.page(standing, feedback.body(standing, assignment))
    if is_moodle:
        return lms.for_moodle(row, page)
    arrival = arrivals.read(assignment, standing.submission)
    is_own = arrival.sender == row.id  # and not a group-mate's
    return lms.for_canvas(row, page, arrival.attachments if is_own else {})


def _placed(
    assignment: Assignment, rows: dict[int, Enrolled]
) -> tuple[dict[int, Standing], list[str]]:
    """Each line's standing, and the ids of the submissions that have no line."""
    listed = list(rows.values())
    with gradebook.opened(assignment.course) as book:
        # Without a roster, the sheet says who is who. Its lateness has not been charged.
        roster = settings.read_roster(assignment) or [replace(row, status="") for row in listed]
        found = standings(assignment, book, roster)
    # Where the download came from this LMS, the submission's id is the surest link to its row.
    came = {each.student: arrivals.read(assignment, each.submission) for each in found}
    own = {s.student for s in found if came[s.student].lms and s.student == s.submission}
    ours = [replace(s.person, id=s.student) if s.student in own else s.person for s in found]
    theirs = {s.student for s in found if came[s.student].lms == "moodle"}
    if listed[0].temporary_id and theirs and theirs.isdisjoint(row.id for row in listed):
        raise InputError(
            f"none of the worksheet's ids is among those graded for {assignment.name}. "
            "Moodle's ids change with each assignment: is this another one's worksheet?"
        )
    pairs = same_people(ours, listed, ids_hold=True)
    unplaced = [
        each.student for at, each in enumerate(found) if each.submission and at not in pairs
    ]
    return {list(rows)[row]: found[at] for at, row in pairs.items()}, unplaced


def _why_not(row: Enrolled, standing: Standing | None, has_penalty: bool) -> str:
    """Empty if the mark is final."""
    if row.excused or (standing and standing.person.excused):
        return "excused"
    if standing is None or not standing.submission:
        return _ABSENT
    if standing.open_notes:
        return f"open review ({standing.open_notes[0].text})"
    if standing.to_mark:
        return "written answer unmarked"
    if standing.total is None:
        return "nothing handed in that could be marked"
    now, then = (math.ceil(moodle.days_late(p.status) or 0) for p in (row, standing.person))
    if has_penalty and row.status and standing.person.days_late is None and now != then:
        return "graded with another lateness. Grade a fresh download, with its sheet as --roster"
    return ""
