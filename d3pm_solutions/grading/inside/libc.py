"""The calls of Linux's C library that Python lacks."""

import ctypes
import os
from functools import cache


def call(name: str, *arguments: int | bytes | None) -> int:
    """Raises OSError where the function returns -1."""
    widened = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := getattr(_libc(), name)(*widened)) == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
