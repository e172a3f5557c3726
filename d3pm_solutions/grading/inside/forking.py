"""The first process of a Linux sandbox. It loads the libraries once, and forks for each task.

It never sees a student's code. When the grader has finished with a child, it kills all that the
child started and empties its folder. If anything else was left behind, it ends, and is replaced.
"""

import contextlib
import gc
import json
import os
import resource
import select
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from d3pm_solutions.grading.inside import footprint, landlock, semaphores, tasks
from d3pm_solutions.grading.inside.libc import prctl

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 1, 4, 36
_SECONDS_BETWEEN_LOOKS = 0.05


def fork_on_request(
    descriptor: int, processes: int, disk: int, rules: dict[str, Any] | None = None
) -> None:
    """`rules` are the arguments of `landlock.prepare`, for each child. Bubblewrap needs none."""
    if any(Path().iterdir()):  # which would be swept away
        raise OSError(f"the sandbox started in {Path.cwd()}, and not in an empty folder")
    control = socket.socket(fileno=descriptor)
    prctl(_PR_SET_DUMPABLE, 0)  # so that no child can read or write this process's memory
    prctl(_PR_SET_CHILD_SUBREAPER, 1)  # so that an orphan stays in sight
    confine = landlock.prepare(**rules) if rules else None
    pristine, exit_code = _state(), 0
    while _state() == pristine:
        control.send(str(exit_code).encode())
        message, channels, _flags, _address = socket.recv_fds(control, 65536, 1)
        if not channels:
            return
        perform = tasks.prepared(json.loads(message))
        _sweep()
        gc.freeze()  # a collection in the child would copy every page of the libraries
        if (child := os.fork()) == 0:
            control.close()
            _be_the_child(perform, channels[0], processes, confine)
        os.close(channels[0])
        with contextlib.suppress(OSError):  # the child does this too, and may have been first
            os.setpgid(child, child)
        try:
            control.send(str(child).encode())
            _stand_guard(control, child, processes, disk)
        finally:
            exit_code = _kill_family(child)
            _sweep()


def _be_the_child(
    perform: Callable[[int, int], None],
    channel: int,
    processes: int,
    confine: Callable[[], None] | None,
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        prctl(_PR_SET_DUMPABLE, 1)
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if confine:
            confine()
            semaphores.keep_them_in_memory()
        else:  # only in a user namespace does this count the student's threads and no others
            with contextlib.suppress(ValueError):  # it is lower already
                most = 16 * processes  # twice the grader's own limit, which names the cause
                resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    except OSError as error:
        os.write(channel, f"{error.strerror or error}\n".encode())
    else:
        perform(channel, os.dup(channel))
    finally:
        os._exit(0)


def _stand_guard(control: socket.socket, child: int, processes: int, disk: int) -> None:
    """Returns at the grader's next word. Until then, it halts code that is far past a limit.

    The grader names the limit, but looks only while it waits for a reply. That is too seldom for a
    loop that forks or fills the disk.
    """
    while not select.select([control], [], [], _SECONDS_BETWEEN_LOOKS)[0]:
        family = footprint.descendants(os.getpid(), most=2 * processes)
        if len(family) > 2 * processes or footprint.disk_bytes(Path(), family) > 2 * disk:
            _signal_family(child, signal.SIGSTOP)
    control.recv(16)


def _kill_family(child: int) -> int:
    """Returns the child's exit code, once nothing that it started is left."""
    _signal_family(child, signal.SIGKILL)
    _pid, status = os.waitpid(child, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return os.waitstatus_to_exitcode(status)


def _signal_family(child: int, number: int) -> None:
    """Under Landlock, nothing can leave the child's process group."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1 if _has_own_namespaces() else -child, number)


def _has_own_namespaces() -> bool:
    """Whether the processes, /dev/shm and System V objects in sight are the sandbox's alone."""
    return os.getpid() == 1


def _writable() -> list[Path]:
    return [Path(), Path("/dev/shm")] if _has_own_namespaces() else [Path()]


def _sweep() -> None:
    for folder in _writable():
        footprint.empty(folder)


def _state() -> list[object]:
    """Whatever a child could leave behind for the next, or could do to this process."""
    shared = Path("/proc/sysvipc").glob("*") if _has_own_namespaces() else ()
    return [
        [(list(folder.iterdir()), folder.stat().st_mode) for folder in _writable()],
        [listing.read_text(encoding="ascii") for listing in (Path("/proc/self/limits"), *shared)],
        (os.getpriority(os.PRIO_PROCESS, 0), os.sched_getscheduler(0), os.sched_getaffinity(0)),
    ]
