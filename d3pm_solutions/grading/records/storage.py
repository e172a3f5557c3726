"""The grader's own files: dataclasses as JSON, with a version."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from course.errors import InputError
from course.files import write

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)

FORMAT = 3  # each format only adds keys and files, so the earlier ones are read as they are


def save(path: Path, content: Any) -> None:
    write(path, json.dumps({"format": FORMAT, **asdict(content)}, indent=1).encode())


def load(path: Path, kind: type[T], advice: str = "Mend it, or restore it") -> T | None:
    """None if there is no such file."""
    try:
        content = json.loads(path.read_bytes())
        if (version := content.pop("format")) in range(1, FORMAT + 1):
            return _adapter(kind).validate_python(content, extra="forbid")
    except FileNotFoundError:
        return None
    except ValidationError as error:
        fault = error.errors()[-1]
        key = ".".join(map(str, fault["loc"]))
        raise InputError(f"{path} is damaged at {key!r}: {fault['msg']}. {advice}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged. {advice}") from error
    raise InputError(f"{path} has format {version}, and this version of d3pm reads 1 to {FORMAT}")
