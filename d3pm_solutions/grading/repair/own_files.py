"""Lays a student's other files around a notebook, where they lay on the student's machine."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from d3pm_solutions.grading.intake.contents import Contents
from d3pm_solutions.grading.repair.copies import Copy
from d3pm_solutions.grading.results import Note

# Canvas numbers a file that is uploaded again, and a browser one that is downloaded again.
_NUMBERED = re.compile(r"(.+?)(?:-(\d+)| ?\((\d+)\))+(\.\w+)")


@dataclass(frozen=True)
class Folder:
    """The files that a notebook's process starts with, and the folder that it starts in."""

    files: dict[PurePosixPath, bytes]
    here: PurePosixPath


def lay_out(copy: Copy, contents: Contents, room: int) -> tuple[Folder, list[Note]]:
    """Zips are unpacked where they lie. The smallest files come first, up to `room` bytes."""
    home = PurePosixPath(copy.notebook.path)
    sources = [data.decode("latin-1") for p, data in contents.files.items() if p.suffix == ".py"]
    code = "\n".join([*(s.text for cell in copy.cells for s in cell.own), *sources])
    files: dict[PurePosixPath, bytes] = {}
    # Where two zips have a file of one name, the notebook's own zip wins.
    nearness = {path: len({*path.parents} & {*home.parents}) for path in contents.files}
    for path in sorted(contents.files, key=lambda p: (-nearness[p], len(contents.files[p]))):
        is_needless = path.suffix in (".ipynb", ".zip") and path.suffix not in code
        if not is_needless and len(data := contents.files[path]) <= room:
            room -= len(files.setdefault(contents.unzipped(path), data))
    notes = _undo_numbering(files, code)
    here = contents.unzipped(home).parent
    return Folder(
        files | {here / name: data for name, data in copy.master.files.items()}, here
    ), notes


def gathered(folder: Folder) -> Folder:
    """Also puts each file beside the notebook, with and without its folders, where none is."""
    tails = {
        folder.here.joinpath(*path.parts[start:]): data
        for path, data in sorted(folder.files.items(), key=lambda item: -len(item[0].parts))
        for start in range(len(path.parts))
    }
    return replace(
        folder, files=folder.files | {p: d for p, d in tails.items() if p not in folder.files}
    )


def _undo_numbering(files: dict[PurePosixPath, bytes], code: str) -> list[Note]:
    """Gives `helpers-1.py` the name `helpers.py` as well, if that is what the code asks for."""
    versions: dict[PurePosixPath, dict[int, PurePosixPath]] = {}
    for path in files:
        if (found := _NUMBERED.fullmatch(path.name)) and path.stem not in code:
            plain = path.with_name(found[1] + found[4])
            asked_for = plain.stem if plain.suffix == ".py" else plain.name
            if re.search(rf"\b{re.escape(asked_for)}\b", code):
                versions.setdefault(plain, {})[int(found[2] or found[3])] = path
    notes = []
    for plain, numbered in versions.items():
        rivals = [*([plain] if plain in files else []), *(numbered[n] for n in sorted(numbered))]
        used = plain if plain in files else rivals[-1]
        files[plain] = files[used]
        if len({files[path] for path in rivals}) > 1:
            notes.append(Note("review", f"{', '.join(map(str, rivals))} differ. {used} was used"))
        elif used != plain:
            notes.append(Note("repaired", f"{used} was read as {plain.name}"))
    return notes
