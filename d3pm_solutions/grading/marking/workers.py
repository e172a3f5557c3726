"""Long-lived workers that each grade one student after another. They write nothing."""

import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
import traceback
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from course.errors import InputError
from d3pm_solutions.assignment.masters import Master
from d3pm_solutions.grading.intake.contents import contents_in
from d3pm_solutions.grading.isolation.choosing import Isolation
from d3pm_solutions.grading.isolation.launchers import (
    FRUGAL,
    kill_descendants,
    new_folder,
    remove_folder,
)
from d3pm_solutions.grading.isolation.limits import Limits
from d3pm_solutions.grading.marking.shell import Conditions
from d3pm_solutions.grading.marking.student import mark_student
from d3pm_solutions.grading.results import UNCONFINED, Result

_MASTERS = "masters.pickle"


@dataclass(frozen=True)
class Graded:
    """What a worker sends back for one hand-in."""

    key: str
    result: Result | None = None
    fault: str = ""  # why there is no result: an error in the grader, and not in the work


def grade(key: str, folder: Path, masters: list[Master], conditions: Conditions) -> Graded:
    try:
        result = mark_student(contents_in(folder, conditions.encoding), masters, conditions)
        if not conditions.launcher.confined:
            result = replace(result, notes=(*result.notes, UNCONFINED))
        return Graded(key, result)
    except OSError:
        raise
    except Exception as error:  # a fault of ours must neither stop the class nor pass for a 0
        traceback.print_exc()
        return Graded(key, fault=f"{type(error).__name__}: {error}")


def in_parallel(
    work: Iterable[tuple[str, Path]],
    jobs: int,
    masters: list[Master],
    limits: Limits,
    seed: int,
    encoding: str,
    isolation: Isolation,
) -> Generator[Graded, None, None]:
    """Only a few students are in hand at once, so that memory does not grow with the class."""
    work, running = iter(work), set[Future[Graded]]()
    # A process reads these as it starts.
    # The last would slow a student's arrays, so only workers get it.
    os.environ.update(FRUGAL, MALLOC_MMAP_THRESHOLD_="131072")
    context, scratch = multiprocessing.get_context("spawn"), new_folder()
    # As an argument, the masters would fill a pipe, and each worker would start after the last.
    (scratch / _MASTERS).write_bytes(pickle.dumps(masters))
    pool = ProcessPoolExecutor(jobs, context, _begin, (limits, seed, encoding, isolation, scratch))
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
        remove_folder(scratch)


_masters: list[Master]
_conditions: Conditions


def _begin(limits: Limits, seed: int, encoding: str, isolation: Isolation, scratch: Path) -> None:
    global _masters, _conditions
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()
    tempfile.tempdir = str(scratch)  # a worker is killed, and cannot tidy up after itself
    _masters = pickle.loads((scratch / _MASTERS).read_bytes())
    _conditions = Conditions(isolation.launcher(limits), limits, seed, encoding)


def _end_with_parent(scratch: Path) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    kill_descendants(os.getpid())  # a student's loop would run on
    remove_folder(scratch)
    os._exit(1)


def _grade(key: str, folder: Path) -> Graded:
    return grade(key, folder, _masters, _conditions)
