"""Sorts one student's files by what they hold, opening the zips among them."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from course.errors import InputError
from d3pm_solutions.grading.intake import files, notebook_file
from d3pm_solutions.grading.intake.files import File
from d3pm_solutions.grading.intake.notebook_file import Notebook

MAX_ZIP_DEPTH = 3
MAX_UNPACKED_BYTES = 500 * files.MB
MAX_UNPACKED_FILES = 5000
MAX_KEPT_BYTES = 16 * files.MB  # of one file that a notebook may want

# nbgrader's exchange writes these beside the notebooks.
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
_ZIPS_THAT_ARE_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".pages", ".npz", ".pt", ".pth")
_ARCHIVES_THAT_ARE_NOT_ZIPS = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz")


@dataclass
class Contents:
    notebooks: list[Notebook] = field(default_factory=list)
    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    zips: set[PurePosixPath] = field(default_factory=set)  # in a path, each stands as a folder
    unreadable: list[tuple[str, str]] = field(default_factory=list)  # path and cause
    others: list[str] = field(default_factory=list)

    def unzipped(self, path: PurePosixPath) -> PurePosixPath:
        """Where a file would lie if each zip were unpacked in its place."""
        folders = (each.name for each in reversed(path.parents) if each not in self.zips)
        return PurePosixPath(*folders, path.name)


def contents_in(folder: Path, encoding: str = "") -> Contents:
    return contents_of(files.in_folder(folder, encoding), encoding)


def contents_of(handed_in: list[File], encoding: str = "") -> Contents:
    """`encoding` is that of any notebook, or name in a zip, that is not in Unicode."""
    contents = Contents()
    bytes_left, files_left = MAX_UNPACKED_BYTES, MAX_UNPACKED_FILES

    def take(file: File, path: str, depth: int) -> None:
        nonlocal bytes_left, files_left
        data, suffix = file.read(), file.path.suffix.lower()
        if len(data) <= MAX_KEPT_BYTES or notebook_file.looks_like_notebook(data):
            contents.files[PurePosixPath(path)] = data
        is_zip = data.startswith(b"PK\x03\x04") and suffix not in _ZIPS_THAT_ARE_DOCUMENTS
        if notebook_file.looks_like_notebook(data) or (suffix == ".ipynb" and not is_zip):
            contents.notebooks.append(notebook_file.read(path, data, encoding))
        elif is_zip or suffix == ".zip":
            if depth == MAX_ZIP_DEPTH:
                raise InputError(f"zips are nested past the limit of {MAX_ZIP_DEPTH}")
            inner = files.in_zip(data, bytes_left, encoding)
            if len(inner) > files_left:
                raise InputError(
                    f"it takes the student past the limit of {MAX_UNPACKED_FILES:,} files"
                )
            contents.zips.add(PurePosixPath(path))
            bytes_left -= sum(each.size for each in inner)
            files_left -= len(inner)
            take_all(inner, f"{path}/", depth + 1)
        elif suffix in _ARCHIVES_THAT_ARE_NOT_ZIPS:
            raise InputError("it is an archive, but not a zip")
        else:
            contents.others.append(path)

    def take_all(listed: list[File], prefix: str, depth: int) -> None:
        # A student who hands in the whole handout hands in the kit too.
        kits = {f.path.parent.parent for f in listed if f.path.match("course/checking/*.py")}
        contents.others += [f"{prefix}{kit}/" for kit in sorted(kits)]
        for file in listed:
            path = f"{prefix}{file.path}"
            in_kit = file.path.suffix != ".ipynb" and not kits.isdisjoint(file.path.parents)
            if in_kit or path in EXCHANGE_FILES:
                continue
            try:
                take(file, path, depth)
            except InputError as error:
                contents.unreadable.append((path, str(error)))

    take_all(handed_in, "", 0)
    return contents
