"""The processes and files that a student's code has made. Cheap enough to ask after every call."""

import contextlib
import os
import shutil
import stat
import sys
from pathlib import Path

_PAGE = 4096  # the least that a file is charged, so that a flood of empty ones is noticed


def descendants(pid: int, most: int) -> list[int]:
    """From Linux's /proc. It stops looking once it has found more than `most`."""
    family = [pid]
    for parent in family:  # which grows meanwhile
        for thread in listed(f"/proc/{parent}/task"):
            family += map(int, read(f"/proc/{parent}/task/{thread}/children").split())
        if len(family) > most + 1:
            break
    return family[1:]


def disk_bytes(folder: Path | None, pids: list[int]) -> int:
    """The size of a folder, and of the deleted files that these processes hold open."""
    deleted = {}
    for path in (f"/proc/{pid}/fd/{fd}" for pid in pids for fd in listed(f"/proc/{pid}/fd")):
        with contextlib.suppress(OSError):
            found = os.stat(path)  # noqa: PTH116
            if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                deleted[found.st_dev, found.st_ino] = found.st_size
    total, folders = sum(deleted.values()), [str(folder)] if folder else []
    while folders:
        try:
            entries = list(os.scandir(folders.pop()))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # a folder that cannot be listed could hold any amount
            return sys.maxsize
        for entry in entries:
            try:
                total += max(_PAGE, entry.stat(follow_symlinks=False).st_size)
            except FileNotFoundError:
                continue
            except OSError:
                return sys.maxsize
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
    return total


def empty(folder: Path) -> None:
    """Removes what it can of a folder's contents, whatever their modes. It follows no link."""
    with contextlib.suppress(OSError, RecursionError):
        for parent, names, _files in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()


def listed(folder: str) -> list[str]:
    """Empty for a process that has ended meanwhile."""
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []


def read(path: str) -> bytes:
    """Empty for a process that has ended meanwhile."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except OSError:
        return b""
