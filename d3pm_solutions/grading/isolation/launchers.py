"""Two ways to get a fresh process for a notebook: forked in a sandbox, or started bare."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

from d3pm_solutions.grading.isolation import bubblewrap
from d3pm_solutions.grading.isolation.limits import Limits

# For workers and students' processes: one thread each, and no memory that is not in use.
FRUGAL = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")},
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "131072",
    "PYTHONNODEBUGRANGES": "1",
}
_PASSED_ON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CONDA_PREFIX")
_SECONDS_TO_TIDY = 5


@dataclass(frozen=True)
class Process:
    pid: int  # of the process that the student's is, or descends from
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[bool], None]  # told whether to use force


class Launcher(Protocol):
    sandboxed: bool

    def launch(self, modules: Sequence[str]) -> Process:
        """A process that has run no student's code, and will need these modules."""

    def close(self) -> None: ...


def launcher(limits: Limits, private: Sequence[Path] = ()) -> Launcher:
    return Bare() if bubblewrap.why_unavailable() else Sandbox(limits, private)


def unprotected() -> str:
    """What to tell an instructor once, where there is no sandbox."""
    cause = bubblewrap.why_unavailable()
    return cause and (
        f"No sandbox: {cause}. Students' code runs as you, so it can use the network, and can read "
        "or change your files, the solutions, the gradebook and other students' work. Time, memory "
        "and output are still limited, and verdicts still come from the grader."
    )


class Bare:
    sandboxed = False

    def launch(self, modules: Sequence[str]) -> Process:
        work = tempfile.mkdtemp(prefix="d3pm-")
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            _program(),
            stdin=pipe,
            stdout=pipe,
            cwd=work,
            env=_environment(work),
            start_new_session=True,
        )
        assert child.stdin and child.stdout

        def end(_force: bool) -> None:
            _kill(child)
            shutil.rmtree(work, ignore_errors=True)

        return Process(child.pid, child.stdin, child.stdout, end)

    def close(self) -> None:
        pass


class Sandbox:
    """Keeps one sandbox, with the libraries loaded, for as long as it stays clean."""

    sandboxed = True

    def __init__(self, limits: Limits, private: Sequence[Path]) -> None:
        self._command = [*bubblewrap.command(limits, private), *_program()]
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def launch(self, modules: Sequence[str]) -> Process:
        sandbox, control = self._running = self._running or self._start()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(control, [" ".join(["numpy", *modules]).encode()], [theirs.fileno()])

        def end(force: bool) -> None:
            with contextlib.suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)
            ours.close()
            if force:
                # Only the children, which are all below bubblewrap and the first process.
                for child in _descendants(sandbox.pid):
                    with contextlib.suppress(psutil.Error):
                        if child.ppid() != sandbox.pid:
                            child.kill()
            if not _is_ready(control, _SECONDS_TO_TIDY):
                self.close()

        return Process(sandbox.pid, ours.makefile("wb"), ours.makefile("rb"), end)

    def close(self) -> None:
        if self._running:
            sandbox, control = self._running
            self._running = None
            _kill(sandbox)
            control.close()

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            sandbox = subprocess.Popen(
                [*self._command, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=_environment(bubblewrap.WORK),
                start_new_session=True,
            )
        if not _is_ready(control, None):
            raise OSError(f"the sandbox did not start: bubblewrap ended with {sandbox.wait()}")
        return sandbox, control


def _is_ready(control: socket.socket, seconds: float | None) -> bool:
    control.settimeout(seconds)
    try:
        return bool(control.recv(16))
    except OSError:
        return False


def _descendants(pid: int) -> list[Any]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill_descendants(pid: int) -> None:
    for child in _descendants(pid):
        with contextlib.suppress(psutil.Error):
            child.kill()


def _kill(process: subprocess.Popen[bytes]) -> None:
    kill_descendants(process.pid)
    process.kill()
    process.wait()


def _program() -> list[str]:
    """Python, with the same kit and libraries as the grader, however the grader found them."""
    libraries = list(map(str, bubblewrap.library_folders()))
    ours = (str(package.parent) for package in (bubblewrap.KIT, bubblewrap.SOLUTIONS))
    first = [folder for folder in ours if folder not in libraries]
    code = (
        f"import runpy, sys; sys.path[:] = {first!r} + sys.path + {libraries!r}; "
        "runpy.run_module('d3pm_solutions.grading.inside', run_name='__main__')"
    )
    return [sys.executable, "-B", "-P", "-X", "utf8", "-c", code]


def _environment(work: str) -> dict[str, str]:
    """Built from nothing, since the grader's own may hold tokens and passwords."""
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **FRUGAL,
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), work),
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "Agg",
        "CUDA_VISIBLE_DEVICES": "",
        "NBGRADER_EXECUTION": "autograde",
        # Where there is no sandbox, this keeps a stray `pip install` from changing anything.
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
    }
