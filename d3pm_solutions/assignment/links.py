"""An assignment that `d3pm assign` made holds links to masters, so that an edit reaches both.

Where links cannot be made, or a copy of the course has turned them into files, each is a copy that
is refreshed before use. A list in the folder says where each notebook is from.
"""

import hashlib
import json
import os
from pathlib import Path

from course.errors import InputError
from course.files import write

_LIST = ".d3pm-masters.json"
_FORMAT = 1


def origins(folder: Path) -> dict[str, str]:
    """For each borrowed notebook's file name, the assignment that has the master."""
    return {name: entry["from"] for name, entry in _read(folder).items()}


def link(folder: Path, masters: dict[str, tuple[str, Path]]) -> None:
    """Makes these the folder's borrowed notebooks, each given with its assignment and its path.

    One whose master has gone stays on the list, so that it is back as soon as the master is.
    """
    known = _read(folder)
    entries = {
        n: {"from": a, "copied": ""} for n, (a, path) in masters.items() if not path.exists()
    }
    masters = {name: origin for name, origin in masters.items() if name not in entries}
    for name in known.keys() | masters.keys():
        path, master = folder / name, masters[name][1] if name in masters else None
        is_ours = {known.get(name, {}).get("copied"), _digest(master) if master else None}
        if path.is_file() and not path.is_symlink() and _digest(path) not in is_ours:
            raise InputError(
                f"{path} is only a copy of a master, and it has been edited. "
                "Make that edit in the master, and delete this file"
            )
    folder.mkdir(parents=True, exist_ok=True)
    for name in known.keys() - masters.keys():
        (folder / name).unlink(missing_ok=True)
    for name, (origin, master) in sorted(masters.items()):
        path = folder / name
        if not (path.is_symlink() and path.resolve() == master.resolve()):
            path.unlink(missing_ok=True)
            try:
                path.symlink_to(os.path.relpath(master, folder))
            except OSError:  # Windows wants a privilege for that
                write(path, master.read_bytes())
        entries[name] = {"from": origin, "copied": _digest(master)}
    write(folder / _LIST, json.dumps({"format": _FORMAT, "notebooks": entries}, indent=1).encode())


def _read(folder: Path) -> dict[str, dict[str, str]]:
    try:
        content = json.loads((folder / _LIST).read_bytes())
        if content["format"] != _FORMAT:
            raise ValueError("it is from a later version")
        return {
            n: {"from": e["from"], "copied": e["copied"]} for n, e in content["notebooks"].items()
        }
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        advice = "Delete that folder, and run `d3pm assign` again"
        raise InputError(f"{folder / _LIST} is damaged. {advice}") from error


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
