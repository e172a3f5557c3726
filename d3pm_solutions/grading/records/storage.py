"""Writes files so that a kill or a full disk leaves either the old one or the new."""

import json
from pathlib import Path
from typing import Any

from course.errors import InputError

FORMAT = 1


def write(path: Path, data: bytes) -> None:
    """A file that already holds `data` is left alone."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".~{path.name}")
    try:
        partial.write_bytes(data)
        if path.exists():
            path.chmod(0o644)  # nbgrader leaves files read-only, which Windows will not replace
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    write(path, json.dumps({"format": FORMAT, **content}, indent=1).encode())


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        content = json.loads(path.read_bytes())
        version = content.pop("format")
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged. Restore it, or delete it to have it made anew"
        ) from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, and this version of d3pm reads {FORMAT}")
    return content
