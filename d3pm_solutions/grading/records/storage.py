"""The grader's own files, which are JSON with a version."""

import json
from pathlib import Path
from typing import Any

from course.errors import InputError
from course.files import write

FORMAT = 1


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
