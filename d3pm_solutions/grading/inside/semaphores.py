"""Gives `multiprocessing` its locks without /dev/shm, which Landlock cannot make private."""

import _multiprocessing
import ctypes
import mmap
from typing import Any

from d3pm_solutions.grading.inside.libc import call

_pages: list[mmap.mmap] = []  # which must outlive the locks that lie in them


def keep_them_in_memory() -> None:
    """A lock then has no name, so it is shared with threads and forks only."""
    named = _multiprocessing.SemLock

    def unnamed(kind: int, value: int, most: int, _name: str, _unlink: bool) -> Any:
        _pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        call("sem_init", address, 1, value)
        return named._rebuild(address, kind, most, None)

    vars(unnamed)["SEM_VALUE_MAX"] = named.SEM_VALUE_MAX
    vars(_multiprocessing)["SemLock"] = unnamed
