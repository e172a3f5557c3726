"""`term.csv`: a row a person, and a column an assignment."""

from dataclasses import dataclass, replace

from course.files import write
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.grading.intake.identity import same_people
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.records import decisions, storage
from d3pm_solutions.grading.records.standings import Standing
from d3pm_solutions.grading.reports.table import as_file
from d3pm_solutions.grading.reports.wording import number

HEADINGS = ("student_number", "name", "student_id", "total", "notes")


@dataclass(frozen=True)
class Total:
    student: str
    person: Enrolled
    marks: float | None
    pending: str  # why it may yet change


@dataclass(frozen=True)
class _Totals:
    rows: list[Total]
    out_of: float


def totals(assignment: Assignment) -> list[Total] | None:
    """As the assignment's table last gave them."""
    saved = storage.load(
        assignment.state / "totals.json", _Totals, "Delete it to have it made anew"
    )
    if saved and saved.out_of != assignment.points:
        return [
            replace(row, pending="its marks have changed; grade it again") for row in saved.rows
        ]
    return saved.rows if saved else None


def keep_totals(assignment: Assignment, standings: list[Standing]) -> None:
    rows = [Total(each.student, each.person, each.total, _pending(each)) for each in standings]
    storage.save(assignment.state / "totals.json", _Totals(rows, assignment.points))


def write_term(course: Course) -> None:
    columns = {each.name: rows for each in course.assignments if (rows := totals(each))}
    people, results = list[Enrolled](), list[dict[str, Total]]()
    for name, rows in columns.items():
        pairs = same_people([row.person for row in rows], people, ids_hold=False)
        for at, row in enumerate(rows):
            if at in pairs:
                people[pairs[at]] = _merged(people[pairs[at]], row.person)
                results[pairs[at]][name] = row
            else:
                people.append(row.person)
                results.append({name: row})
    gone, names = decisions.who_dropped(course, people), [person.name for person in people]
    table = [
        _row(person, found, list(columns), bool(person.name) and names.count(person.name) > 1)
        for at, (person, found) in enumerate(zip(people, results, strict=True))
        if at not in gone
    ]
    write(course.root / "term.csv", as_file(table))


def _pending(standing: Standing) -> str:
    if standing.submission and standing.open_notes:
        return standing.status
    return "to mark" if standing.to_mark else ""


def _merged(known: Enrolled, new: Enrolled) -> Enrolled:
    best = new if known.temporary_id else known
    number, name, email = (
        known.number or new.number,
        known.name or new.name,
        known.email or new.email,
    )
    return replace(best, number=number, name=name, email=email)


def _row(
    person: Enrolled, found: dict[str, Total], assignments: list[str], has_namesake: bool
) -> dict[str, str]:
    marks = {name: each.marks for name, each in found.items() if each.marks is not None}
    notes = [f"{name}: {each.pending}" for name, each in found.items() if each.pending]
    if has_namesake and len(found) < len(assignments):
        notes.append("another row has this name, and may be the same person")
    return {
        "student_number": person.number,
        "name": person.name,
        "student_id": person.email if person.temporary_id else person.id,
        **{name: number(marks[name]) if name in marks else "" for name in assignments},
        "total": number(sum(marks.values())) if marks else "",
        "notes": "; ".join(notes),
    }
