"""Names that every system can give to a file."""

import re
from itertools import count
from pathlib import PurePosixPath

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_BYTES = 200


def safe_name(name: str) -> str:
    """nbgrader's globs rule out brackets too, and the grader passes over a hidden folder."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*\[\]]', "_", name).strip().rstrip(". ")
    name = name.encode()[-_MAX_BYTES:].decode(errors="ignore")
    return f"_{name}" if not name or name.startswith(".") or _RESERVED.match(name) else name


def unused(name: str, taken: set[str]) -> str:
    """Numbers a name until it is not in `taken`, and adds it. macOS and Windows ignore case."""
    suffix = PurePosixPath(name).suffix
    stem = name.removesuffix(suffix)
    numbered = (f"{stem} ({n}){suffix}" for n in count(2))
    while name.casefold() in taken:
        name = next(numbered)
    taken.add(name.casefold())
    return name
