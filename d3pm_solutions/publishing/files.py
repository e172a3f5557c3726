"""Reads what instructors and translators edit, and writes without leaving half a file."""

import os
from pathlib import Path

import nbformat

from course.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8; save it in that encoding") from error


def read_notebook(path: Path) -> nbformat.NotebookNode:
    text = read_text(path)
    try:
        nb = nbformat.reads(text, as_version=4)
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook") from error
    if any("id" not in cell for cell in nb.cells):
        raise InputError(f"{path} has cells without ids; save it in JupyterLab 3 or newer")
    return nb


def write(path: Path, content: bytes) -> None:
    """Replaces the file in one step, so that a full disk leaves the old one as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()
