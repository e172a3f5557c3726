"""The sandbox's first process. It loads the libraries once, and forks for each notebook.

It never sees a student's code, and goes on only while each child leaves the sandbox as it found
it. Otherwise it ends, and with it the sandbox and all that was left running there.
"""

import ctypes
import gc
import os
import shutil
import socket
from pathlib import Path

from d3pm_solutions.grading.inside import serving, surroundings

_WRITABLE = (Path("/tmp/work"), Path("/dev/shm"))
_PR_SET_DUMPABLE = 4


def fork_on_request(descriptor: int) -> None:
    control = socket.socket(fileno=descriptor)
    _set_dumpable(False)  # so that no child can read or write this process's memory
    pristine = _state()
    while True:
        control.send(b"ready")
        modules, channels, _flags, _address = socket.recv_fds(control, 1024, 1)
        if not channels:
            return
        surroundings.prepare(modules.decode().split(), sandboxed=True)
        _sweep()
        gc.freeze()  # a collection in the child would copy every page of the libraries
        if (child := os.fork()) == 0:
            try:
                control.close()
                _set_dumpable(True)
                serving.serve(channels[0], os.dup(channels[0]))
            finally:
                os._exit(0)
        os.close(channels[0])
        os.waitpid(child, 0)
        _sweep()
        if _state() != pristine:
            return


def _set_dumpable(dumpable: bool) -> None:
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, int(dumpable), 0, 0, 0) != 0:
        raise OSError("prctl failed")


def _sweep() -> None:
    for folder in _WRITABLE:
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()


def _state() -> list[object]:
    """Whatever a child could leave behind for the next, or could do to this process."""
    listings = [Path("/proc/self/limits"), *Path("/proc/sysvipc").glob("*")]
    return [
        [entry.name for entry in Path("/proc").iterdir() if entry.name.isdigit()],
        [(list(f.iterdir()), f.stat().st_mode) for f in _WRITABLE],
        [listing.read_text(encoding="ascii") for listing in listings],
        (os.getpriority(os.PRIO_PROCESS, 0), os.sched_getscheduler(0), os.sched_getaffinity(0)),
    ]
