"""`d3pm exam`: makes an exam, enters it in the record, and writes its files."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from course.errors import InputError
from course.files import write
from course.language import ENGLISH, speaking
from course.markup import quoted
from d3pm_solutions.assignment.course_directory import Assignment, Course
from d3pm_solutions.assignment.parts import DEFAULT, PARTS
from d3pm_solutions.common.messages import _
from d3pm_solutions.exams import choosing, shelf, versions
from d3pm_solutions.exams.papers import Exam
from d3pm_solutions.grading.commands.assign import require_free
from d3pm_solutions.grading.commands.transaction import transaction
from d3pm_solutions.grading.record.facts import Roster
from d3pm_solutions.grading.record.journal import Record
from d3pm_solutions.publishing import exam_files
from d3pm_solutions.publishing.printing.exam import pdfs

_VERSIONS_WITHOUT_A_ROSTER = 4
_SPARE_VERSIONS = 2


@dataclass(frozen=True)
class Options:
    """What is None stays as the exam had it, or takes its default."""

    versions: int | None = None
    minutes: float | None = None
    seed: int | None = None
    language: str | None = None
    paper: str | None = None


def set_exam(course: Course, name: str, wanted: Sequence[str], out: Path, options: Options) -> str:
    """With nothing `wanted`, it writes the files of the exam as it stands."""
    course.require_private(out)
    require_free(course, name)
    with transaction(course) as change:
        record, earlier = change.record, change.record.get(Exam, name)
        others = (
            *PARTS,
            *(a.name for a in course.assignments),
            *record.graded,
            *record.having(Exam),
        )
        if not earlier.versions and name.casefold() in map(str.casefold, others):
            raise InputError(f"{name} is the name of another assignment. Try one like midterm")
        if not (wanted or earlier.versions):
            raise InputError("name the notebooks or the kinds of question, as in: midterm 01 02 03")
        change.observe()
        exam = _drawn(course, record, earlier, wanted, options)
        exam = replace(exam, paper=options.paper or earlier.paper)
        is_typed = exam_files.has_answers(out) and not exam_files.holds(out, exam)
        if is_typed or (name in record.graded and not exam.holds(earlier)):
            where = (
                "been entered"
                if name in record.graded
                else f"been typed into {out / 'answers.csv'}"
            )
            raise InputError(
                f"answers to {name} have {where}, and this would change its questions or their "
                "numbers. Give the new exam another name and folder"
            )
        files = exam_files.files_for(out, exam, name)
        record.put(name, exam)
        change.commit()
        for path, content in files.items():
            write(path, content)
    lines = [
        f"{name}: {len(exam.outline)} questions, {exam.points:g} marks, {exam.minutes:g} minutes, "
        f"{len(exam.versions)} versions, from the seed {exam.seed}.",
        f"Print {out / 'papers.pdf'} on both sides. The other files there hold the answers.",
        f"Afterwards: d3pm enter {quoted(out / 'answers.csv')}{Assignment(course, name).option}",
    ]
    if not exam.holds(earlier):
        lines.append(
            f"This REPLACES the earlier {name}, which had the code {earlier.versions[0].code} "
            "in the footer of version 1. "
            "Throw away any papers of that one, or bring it back with `d3pm undo`."
        )
    return "\n".join([*lines, *change.lines])


def practice_paper(
    root: Path | None, wanted: Sequence[str], out: Path | None, options: Options
) -> str:
    """One fresh paper and its key. No course knows of it."""
    numbered = (Path(f"practice-{number}") for number in count(1))
    out = out or next(folder for folder in numbered if not folder.exists())
    exam_files.require_unused(out, ["papers.pdf", "keys.pdf"])
    seed, language = _seed(options.seed), options.language or ENGLISH
    wanted = wanted or PARTS[DEFAULT].notebooks
    entries = choosing.chosen(shelf.entries(root), wanted, options.minutes, seed)
    exam = versions.make(entries, options.versions or 1, options.minutes, seed, language)
    with speaking(language):
        for file, content in pdfs(
            replace(exam, paper=options.paper or exam.paper), _("Practice exam")
        ).items():
            write(out / file, content)
        sentence = _("Your paper is {paper}. Allow {minutes} minutes, and then compare with {key}.")
        minutes = f"{exam.minutes:g}"
        return sentence.format(paper=out / "papers.pdf", minutes=minutes, key=out / "keys.pdf")


def _drawn(
    course: Course, record: Record, earlier: Exam, wanted: Sequence[str], options: Options
) -> Exam:
    if not wanted and options == Options(paper=options.paper):
        return earlier
    rosters = (record.get(Roster, name) for name in record.having(Roster)[-1:])
    for_all = next((len(r.people) + _SPARE_VERSIONS for r in rosters), _VERSIONS_WITHOUT_A_ROSTER)
    seed = _seed(earlier.seed if earlier.versions and options.seed is None else options.seed)
    minutes = options.minutes or (None if wanted else earlier.minutes)
    wanted = wanted or [question.kind for question in earlier.outline]
    return versions.make(
        choosing.chosen(shelf.entries(course.root), wanted, minutes, seed),
        options.versions or len(earlier.versions) or for_all,
        minutes,
        seed,
        options.language or (earlier.language if earlier.versions else course.language),
        earlier.versions if seed == earlier.seed else (),
    )


def _seed(given: int | None) -> int:
    """A fresh one cannot be guessed, so having this program does not give an exam away."""
    return secrets.randbits(48) if given is None else given
