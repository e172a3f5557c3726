"""Writes a file so that a kill or a full disk leaves either the old one or the new."""

import contextlib
import os
from pathlib import Path


def write(path: Path, contents: bytes | memoryview) -> None:
    """Makes any missing folder. A file that already holds `contents` is left alone."""
    partial = path.with_name(f".~{path.name}.{os.getpid()}")
    try:
        if path.is_file():
            if path.stat().st_size == len(contents) and path.read_bytes() == contents:
                return
            if not os.access(path, os.W_OK):
                path.chmod(0o644)  # nbgrader leaves files read-only, which Windows will not replace
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
