"""Canvas's names for downloaded files, and the columns of its gradebook."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from d3pm_solutions.grading.intake.sheets import Sheet, squeezed

_ANONYMOUS = re.compile(r"(LATE_)?(anon_[A-Za-z0-9]+)_(?:(\d+)_)?(.+)")
_NO_FILE = re.compile(r"(.*?)(_?LATE|_late)?_(\d+)_(?:text|link)\.html")
_IDS = re.compile(r"(?:^|(?<=_))(?=([1-9]\d*)_([1-9]\d*)_(.+))")
_TITLE = re.compile(r"(.*) \(\d+\)")


@dataclass(frozen=True)
class FileName:
    """`<name>[_LATE]_<user id>_<attachment id>_<file>`"""

    name: str
    late: bool
    user: str
    attachment: int | None
    file: str


def readings(text: str) -> list[FileName]:
    """Each way to read a file's name. Both `<name>` and `<file>` may have numbers of their own."""
    if found := _ANONYMOUS.fullmatch(text):
        return [FileName("", bool(found[1]), found[2], int(found[3] or 0) or None, found[4])]
    if found := _NO_FILE.fullmatch(text):
        return [FileName(found[1], bool(found[2]), found[3], None, text)]
    names = []
    for found in _IDS.finditer(text):
        name, late = re.subn(r"(_?LATE|_late)$", "", text[: found.start()].removesuffix("_"))
        names.append(FileName(name, bool(late), found[1], int(found[2]), found[3]))
    return [name for name in names if name.late][:1] or names


def choose(names: list[FileName], known: Collection[str]) -> tuple[FileName, bool]:
    """The likeliest reading, given the ids on the roster, and whether it is in doubt."""
    first, *others = names
    # A group called "Team 1" puts a number that is too short for a user's id in front.
    is_short = len(first.user) < 3 and bool(others) and others[0].name.endswith(first.user)
    listed = [name for name in names if squeezed(name.user) in known]
    if len(listed) == 1 or not is_short:
        return (listed or names)[0], False
    return others[0], True


def assignment_columns(sheet: Sheet) -> dict[int, str]:
    """The title of each column that holds an assignment's marks."""
    after = list(enumerate(sheet.headings))[sheet.columns["section"] + 1 :]
    titled = {at: found[1] for at, heading in after if (found := _TITLE.fullmatch(heading.strip()))}
    return titled or dict(after)


def columns_for(sheet: Sheet, name: str) -> list[int]:
    """The columns with this heading or title, or else those with it as a word of the title."""
    titles, wanted = assignment_columns(sheet), squeezed(name)
    exact = [
        at for at, t in titles.items() if wanted in (squeezed(t), squeezed(sheet.headings[at]))
    ]
    loose = r"[\W_]*".join(map(re.escape, wanted))
    return exact or [at for at, t in titles.items() if re.search(rf"(?i)\b{loose}\b", t)]


def own_columns(sheet: Sheet, name: str, others: Collection[str]) -> list[int]:
    """Those named after an assignment, or else any that is not named after one of the `others`."""
    titles = assignment_columns(sheet)
    taken = {at for other in others for at in columns_for(sheet, other)}
    return columns_for(sheet, name) or [at for at in titles if len(titles) > 1 or at not in taken]
