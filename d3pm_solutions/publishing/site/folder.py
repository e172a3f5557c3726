"""Puts a finished site in its folder. A list there says which files are ours to replace."""

import contextlib
import json
import os
from pathlib import Path

from course.errors import InputError
from course.files import write

_LIST = ".d3pm-site.json"
_FORMAT = 1


def own_files(folder: Path) -> set[str]:
    """Those of the site that is there now. A folder that holds anything else is refused."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    if not (folder / _LIST).is_file():
        raise InputError(f"{folder} exists, and `d3pm site` did not make it; choose a new folder")
    try:
        content = json.loads((folder / _LIST).read_bytes())
        if content["format"] != _FORMAT:
            raise InputError(f"a later version made the site in {folder}; choose a new folder")
        return set(content["files"])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{folder / _LIST} is damaged; choose a new folder") from error


def replace(folder: Path, built: Path) -> None:
    """What somebody added to the folder, such as `.git` or `CNAME`, stays as it is."""
    old, new = own_files(folder), _files(built)
    if taken := sorted(name for name in new - old if (folder / name).exists()):
        raise InputError(f"the site needs the name {folder / taken[0]}; move that file away")
    _write_list(folder, old | new)  # so that the next run can finish an interrupted one
    for name in new:
        write(folder / name, (built / name).read_bytes())
    for name in (old - new) & _files(folder):
        (folder / name).unlink()
        with contextlib.suppress(OSError):  # it stops at a folder that is not empty
            os.removedirs((folder / name).parent)
    _write_list(folder, new)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _write_list(folder: Path, names: set[str]) -> None:
    write(
        folder / _LIST, json.dumps({"format": _FORMAT, "files": sorted(names)}, indent=1).encode()
    )
