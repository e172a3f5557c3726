"""Long-lived workers that each grade one student after another. They write nothing."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.grading.intake import files
from d3pm_solutions.grading.intake.contents import Contents, contents_of
from d3pm_solutions.grading.isolation.launchers import ONE_THREAD, kill_descendants, launcher
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.masters import Master
from d3pm_solutions.grading.notebook_marking import Conditions
from d3pm_solutions.grading.repair.rebuilding import rebuild
from d3pm_solutions.grading.results import Note, Result
from d3pm_solutions.grading.student_marking import mark_student


@dataclass(frozen=True)
class Finished:
    student: str
    result: Result
    notebooks: dict[str, str]  # rebuilt, by name
    failed: bool = False  # the grader did, so the result is not to be kept


class Grader:
    def __init__(
        self, masters: list[Master], limits: Limits, seed: int, private: list[Path]
    ) -> None:
        self._masters = masters
        self._conditions = Conditions(launcher(limits, private), limits, seed)

    def grade(self, student: str, folder: Path) -> Finished:
        try:
            return self._finished(student, _contents(folder))
        except OSError:
            raise
        except Exception as error:  # a fault of ours must neither stop the class nor pass for a 0
            traceback.print_exc()
            note = Note(
                "review", f"NOT GRADED, as the grader failed: {type(error).__name__}: {error}"
            )
            blank = self.blank(student)
            return replace(blank, result=replace(blank.result, notes=(note,)), failed=True)

    def blank(self, student: str) -> Finished:
        return self._finished(student, Contents())

    def close(self) -> None:
        self._conditions.launcher.close()

    def _finished(self, student: str, contents: Contents) -> Finished:
        graded = mark_student(contents, self._masters, self._conditions)
        notebooks = {
            timeline.master.name: rebuild(
                timeline, marked.marks, marked.counted, graded.result.language
            )
            for timeline, marked in graded.notebooks
        }
        return Finished(student, graded.result, notebooks)


def _contents(folder: Path) -> Contents:
    try:
        return contents_of(files.in_folder(folder))
    except InputError as error:
        return Contents(unreadable=[(folder.name, str(error))])


def in_parallel(
    work: Iterable[tuple[str, Path]],
    jobs: int,
    masters: list[Master],
    limits: Limits,
    seed: int,
    private: list[Path],
) -> Generator[Finished, None, None]:
    """Only a few students are in hand at once, so that memory does not grow with the class."""
    work, running = iter(work), set[Future[Finished]]()
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _begin, (masters, limits, seed, private))
    before = set(multiprocessing.active_children())
    try:
        while True:
            running |= {
                pool.submit(_grade, *each) for each in islice(work, 2 * jobs - len(running))
            }
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool as error:
        raise InputError(
            "a worker was killed, perhaps for lack of memory. Nothing is lost: "
            "run this again, with fewer --jobs"
        ) from error
    finally:
        # They hold nothing, so there is nothing to wait for.
        for worker in set(multiprocessing.active_children()) - before:
            if worker.pid:
                kill_descendants(worker.pid)
            worker.terminate()
        pool.shutdown(cancel_futures=True)


_grader: Grader


def _begin(masters: list[Master], limits: Limits, seed: int, private: list[Path]) -> None:
    global _grader
    os.environ.update(ONE_THREAD)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _grader = Grader(masters, limits, seed, private)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    kill_descendants(os.getpid())  # with no sandbox, a student's loop would run on
    os._exit(1)


def _grade(student: str, folder: Path) -> Finished:
    return _grader.grade(student, folder)
