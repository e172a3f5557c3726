"""The zip that students receive."""

import zipfile
from pathlib import Path

from course.errors import InputError
from d3pm_solutions import material
from d3pm_solutions.publishing import kit_archive
from d3pm_solutions.publishing.editions import Course
from d3pm_solutions.publishing.files import write

_SIGNATURE = b"d3pm handout, format 1"
_ENVIRONMENT = Path(__file__).with_name("student_environment")


def write_handout(course: Course, path: Path, language: str, colab: bool = False) -> None:
    """For Colab, each notebook carries the kit. Otherwise the kit lies beside the notebooks."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path}: a handout's name must end in .zip")
    if path.exists() and not _is_handout(path):
        raise InputError(f"{path} exists and is not a handout; choose another name")
    files = course.edition(language, embed_kit=colab)
    files["LICENSE"] = (material.ROOT / "LICENSE").read_bytes()
    if not colab:
        files |= kit_archive.kit_files()
        files |= {each.name: each.read_bytes() for each in _ENVIRONMENT.glob("[!.]*")}
    nested = {f"{material.ASSIGNMENT}/{name}": content for name, content in files.items()}
    write(path, kit_archive.zipped(nested, _SIGNATURE))


def _is_handout(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == _SIGNATURE
