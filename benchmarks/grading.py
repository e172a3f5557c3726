"""Times `d3pm grade` on synthetic, complete and right submissions, and prints a Markdown table.

python benchmarks/grading.py [--flat] [--beside DIR]

It always compares with stock `nbgrader autograde` and `generate_feedback`. `--flat` adds classes of
30 and 300. `--beside` adds a class of 30, three times in turn with another checkout's grader, under
bubblewrap and under Landlock.
"""

import argparse
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from d3pm_solutions import material
from d3pm_solutions.assignment.course_directory import Course, unit
from d3pm_solutions.grading.isolation.choosing import fault_of
from d3pm_solutions.grading.sample_class import answered
from d3pm_solutions.publishing.new_course import create

MASTERS = unit().assignment().masters
FULL_MARKS = sum(c.points for master in MASTERS for c in master.graded if c.role == "test")


def course_with(template: Path, name: str, students: int) -> Path:
    shutil.rmtree(template.with_name(name), ignore_errors=True)
    root = shutil.copytree(template, template.with_name(name))
    assignment = Course.at(template).assignment()
    for number in range(students):
        folder = root / f"submitted/synthetic-{number:03}/d3pm"
        folder.mkdir(parents=True)
        for master in (each for each in assignment.masters if each.graded):
            notebook = answered(assignment, master)
            for cell in notebook["cells"]:  # so that no cache can tell two students' answers alike
                if cell["id"] in master.answers:
                    cell["source"] += f"\n# {number}"
            (folder / f"{master.name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return root


def measure(
    root: Path, *commands: list[str], checkout: Path = material.ROOT, path: str | None = None
) -> tuple[float, float]:
    """Runs the commands side by side. Returns the seconds, and the peak of all their RSS in MB."""
    start, peak = time.perf_counter(), 0
    with (root / "log.txt").open("ab") as log:
        running = [
            psutil.Popen(
                [sys.executable, "-m", *command],
                cwd=root,
                stdout=log,
                stderr=log,
                env={
                    **os.environ,
                    "PYTHONPATH": str(checkout.resolve()),
                    "PATH": path or os.environ["PATH"],
                },
            )
            for command in commands
        ]
        while alive := [process for process in running if process.poll() is None]:
            with contextlib.suppress(psutil.Error):
                tree = [each for process in alive for each in (process, *process.children(True))]
                peak = max(peak, sum(process.memory_info().rss for process in tree))
            with contextlib.suppress(psutil.TimeoutExpired):
                alive[0].wait(0.5)
    if any(process.returncode for process in running):
        raise subprocess.SubprocessError((root / "log.txt").read_text(encoding="utf-8")[-2000:])
    return time.perf_counter() - start, peak / 2**20


def row(label: str, root: Path, students: int, seconds: float, peak: float) -> float:
    """A time counts only if everyone got the full marks that they deserve."""
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as book:
        (total,) = book.execute("SELECT SUM(auto_score) FROM grade").fetchone()
    if total != students * FULL_MARKS:
        raise SystemExit(f"{label} gave {total} marks in all, not {students * FULL_MARKS}")
    print(
        f"| {label} | {students} | {seconds:.1f} | {seconds / students:.2f} | {peak:.0f} |",
        flush=True,
    )
    return seconds / students


def ours(
    template: Path, students: int, jobs: int, other: Path | None = None, landlock: bool = False
) -> float:
    """With Python's folder as the whole PATH, bubblewrap is not found."""
    root = course_with(template, "ours", students)
    command = ["d3pm_solutions", "grade", "--jobs", str(jobs)]
    path = str(Path(sys.executable).parent) if landlock else None
    cost = measure(root, command, checkout=other or material.ROOT, path=path)
    label = f"`d3pm grade --jobs {jobs}`, {'Landlock' if landlock else 'bubblewrap'}"
    return row("the other checkout" if other else label, root, students, *cost)


def stock(template: Path, students: int, jobs: int) -> float:
    """It has no workers, so it gets the same cores by one command for each share of the class."""
    root = course_with(template, "stock", students)
    config = root / "nbgrader_config.py"
    config.write_text(config.read_text("utf-8").replace("grading.configure(c)", ""), "utf-8")
    # nbgrader picks students by a glob, and so here by their last digit.
    digits = ["0123456789"[job::jobs] for job in range(min(jobs, students, 10))]
    costs = [
        measure(root, *(["nbgrader", step, "d3pm", f"--student=*[{d}]"] for d in digits))
        for step in ("autograde", "generate_feedback")
    ]
    seconds, peaks = zip(*costs, strict=True)
    return row(f"stock nbgrader, {len(digits)} at once", root, students, sum(seconds), max(peaks))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--students", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--flat", action="store_true")
    parser.add_argument("--beside", type=Path, metavar="DIR")
    options = parser.parse_args()
    for sandbox in ("bubblewrap", "Landlock") if options.beside else ("bubblewrap",):
        if fault := fault_of(sandbox):
            raise SystemExit(f"{sandbox}: {fault}")
    with tempfile.TemporaryDirectory() as folder:
        create(template := Path(folder, "template"))
        print("| Grader | Students | Seconds | Seconds a student | Peak memory, MB |")
        print("|---|--:|--:|--:|--:|")
        each = [run(template, options.students, options.jobs) for run in (stock, ours)]
        ratios = [f"Throughput: {each[0] / each[1]:.1f} times stock nbgrader's."]
        for students in (30, 300) if options.flat else ():
            ours(template, students, options.jobs)
        if options.beside:  # both grade a course that the other made, since it may be the older
            measure(Path(folder), ["d3pm_solutions", "init", "theirs"], checkout=options.beside)
            theirs = Path(folder, "theirs")
            turns = [(options.beside, False), (None, False), (None, True)] * 3
            each = [ours(theirs, 30, options.jobs, *turn) for turn in turns]
            for at, sandbox in ((1, "bubblewrap"), (2, "Landlock")):
                share = sum(each[at::3]) / sum(each[::3])
                ratios.append(f"Time under {sandbox}: {share:.2f} of the other checkout's.")
        print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
