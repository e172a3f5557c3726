"""Confines a process with Landlock, which needs neither root nor a namespace."""

import os
import stat
import struct
from collections.abc import Callable

from d3pm_solutions.grading.inside import seccomp
from d3pm_solutions.grading.inside.libc import call, prctl

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITIES_V3 = 0x20080522

_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}  # how many each version has; from version 5 it is 16
_ABOUT_THE_MACHINE = (
    "/dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat "
    "/sys/devices/system/cpu"
)


def prepare(readable: list[str], listable: list[str], newest_abi: int) -> Callable[[], None]:
    """Returns what leaves a process this working directory, these paths to read, and no network.

    Landlock binds only the calling thread, so call that right after a fork. `newest_abi` makes a
    new kernel act as an older one.
    """
    try:
        abi = min(newest_abi, call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION))
    except OSError as error:
        raise OSError(f"this kernel has no Landlock, or it is off ({error.strerror})") from error
    everything = (1 << _FILE_RIGHTS.get(abi, 16)) - 1
    tcp, signals_and_sockets = 3 * (abi >= 4), 3 * (abi >= 6)
    handled = struct.pack("QQQ", everything, tcp, signals_and_sockets)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for rights, paths in (
        (_READ | _LIST | _EXECUTE, [*readable, *_ABOUT_THE_MACHINE.split()]),
        (_LIST, listable),
        (_READ | _WRITE | _TRUNCATE, [os.devnull]),
        (everything, [os.curdir]),
    ):
        for path in paths:
            _allow(ruleset, path, rights & everything)
    load_filter = seccomp.prepare(guards_truncation=abi >= 3, guards_signals=abi >= 6)

    def confine() -> None:
        _allow(ruleset, "/proc/self", _READ | _LIST)  # which goes with this process
        prctl(_PR_SET_NO_NEW_PRIVS, 1)
        # In a container the grader is often root.
        call("capset", struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))
        call("syscall", _RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
        load_filter()

    return confine


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # what is absent stays forbidden
        return
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= ~_LIST
    call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)
