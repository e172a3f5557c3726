"""The kit as files to hand out, and as a zip that fits inside a notebook."""

import base64
import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

import course

_KIT = Path(course.__file__).parent
_DATA = "course/data/files/"
_USES_DATA = re.compile(r"\bcourse\.(data|training)\b|from course import .*\b(data|training)\b")


def kit_files() -> dict[str, bytes]:
    """Every file of the kit, by its path from the folder that holds `course/`."""
    paths = (path.relative_to(_KIT.parent) for path in sorted(_KIT.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (_KIT.parent / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }


def zipped(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """A zip that depends on the files' names and contents alone."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=9)
    return buffer.getvalue()


def for_notebook(nb: NotebookNode) -> str:
    """The zipped kit in base64. It has the data sets only if the notebook's code imports them."""
    code = "\n".join(cell.source for cell in nb.cells if cell.cell_type == "code")
    files = kit_files()
    if not _USES_DATA.search(code):
        files = {name: content for name, content in files.items() if not name.startswith(_DATA)}
    return base64.b64encode(zipped(files)).decode()
