from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from d3pm_solutions.assignment import DEFAULT
from d3pm_solutions.cli.options import AssignmentName, CourseFolder, Due, Encoding, Unconfined


def grade(
    submissions: Annotated[
        Path | None,
        Argument(help="A zip or a folder. Leave it out to regrade what has been collected."),
    ] = None,
    course: CourseFolder = Path(),
    assignment: AssignmentName = DEFAULT,
    jobs: Annotated[int | None, Option(min=1, help="Workers. By default, one a core.")] = None,
    roster: Annotated[Path | None, Option(help="A CSV of ids, student numbers and names.")] = None,
    due: Due = None,
    late_penalty: Annotated[
        float | None, Option(min=0, max=100, help="Per cent off for each day late, or part of one.")
    ] = None,
    seconds: Annotated[
        float | None, Option(min=1, max=3600, help="Time limit of one call; 10 at first.")
    ] = None,
    memory: Annotated[
        int | None, Option(min=256, help="A student's memory limit in MB; 2048 at first.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Regrade unchanged work too.")] = False,
    student: Annotated[
        str | None, Option(metavar="ID", help="All of SUBMISSIONS is this one student's.")
    ] = None,
    new_gradebook: Annotated[
        bool, Option("--new-gradebook", help="Go on without a lost gradebook's manual marks.")
    ] = False,
    unconfined: Unconfined = False,
    encoding: Encoding = "",
) -> None:
    """Grade a class: gradebook, grades.csv, feedback pages and a class report.

    The assignment remembers the roster, the due date, the late penalty and the limits.
    """
    from d3pm_solutions.assignment.course_directory import Course
    from d3pm_solutions.grading.classroom import Options, grade_class

    options = Options(
        jobs,
        roster,
        due,
        late_penalty,
        seconds,
        memory,
        force,
        student,
        new_gradebook,
        unconfined,
        encoding,
    )
    summary, faults = grade_class(submissions, Course.at(course).assignment(assignment), options)
    print(summary)
    if faults:
        raise Exit(1)
