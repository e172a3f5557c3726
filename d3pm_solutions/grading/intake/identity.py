"""Whose a submission is, by the roster. What is not established here is put under review."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from d3pm_solutions.assignment import DEFAULT
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.intake.sheets import squeezed
from d3pm_solutions.grading.results import Note

_BY_ID, _BY_NAME, _BY_GROUP = range(3)  # a stronger claim on a row comes first


@dataclass
class Owners:
    """The people whom a submission's marks go to: one, the members of a group, or none."""

    rows: list[Enrolled] = field(default_factory=list)
    how: int = _BY_ID
    notes: list[Note] = field(default_factory=list)
    maybe: list[Enrolled] = field(default_factory=list)  # group-mates who handed in nothing

    @property
    def is_group(self) -> bool:
        return self.how == _BY_GROUP


def owners(roster: list[Enrolled], names: dict[str, str], assignment: str) -> dict[str, Owners]:
    """`names` has each submission's id, and the name that the download gave it, if any."""
    if not roster:
        return {student: Owners() for student in names}
    prefix = _classroom_prefix(roster, [s for s, name in names.items() if not name], assignment)
    found = {student: _claim(roster, student, name, prefix) for student, name in names.items()}
    if any(names[s] and each.how == _BY_ID and each.rows for s, each in found.items()):
        # The roster has this system's ids, so a name alone may be a namesake's.
        for student, each in found.items():
            if each.how == _BY_NAME and names[student] and not each.notes:
                each.notes.append(_doubt(f"matched by name alone, to {_label(each.rows[0])}"))
    claims = defaultdict[Enrolled, list[str]](list)
    for student, each in found.items():
        for row in each.rows:
            claims[row].append(student)
    for row, rivals in claims.items():
        if len(rivals) > 1:
            _contest(row, {student: found[student] for student in rivals})
    for each in found.values():
        group = each.rows[0].group if each.rows and not each.is_group else ""
        mates = [row for row in roster if group and row.group == group and row != each.rows[0]]
        each.maybe = [] if any(mate in claims for mate in mates) else mates
    return found


def _classroom_prefix(roster: list[Enrolled], folders: list[str], assignment: str) -> str:
    """What GitHub Classroom put before each user's name: the assignment's, or what several have."""
    known = {_key(text) for row in roster for text in (row.id, row.number)}
    cuts = ((folder, found.end()) for folder in folders for found in re.finditer("-", folder))
    counts = Counter(folder[:at] for folder, at in cuts if _key(folder[at:]) in known)
    ours = (f"{assignment}-", f"{DEFAULT}-")
    return next((p for p, count in counts.most_common() if count > 1 or p in ours), "")


def _claim(roster: list[Enrolled], student: str, name: str, prefix: str) -> Owners:
    named = [row for row in roster if is_same_name(row.name, name or student)]
    named = [row for row in named if row.name == name] or named  # Li Wei is not always Wei Li
    members = [row for row in roster if squeezed(row.group) == squeezed(name or student) != ""]
    tries = (
        [r for r in roster if _key(getattr(r, f)) == _key(k)]
        for k in (student, student.removeprefix(prefix))
        for f in ("id", "number")
    )
    row = next((rows[0] for rows in tries if len(rows) == 1), None)
    if members and row not in named:
        return Owners(members, _BY_GROUP)
    if row and (row in named or (not (name and named) and names_agree(row.name, name))):
        return Owners([row])
    if row:
        doubt = _doubt(f"the download calls this id {name}, but the roster has {_label(row)}")
        return Owners(named if len(named) == 1 else [] if named else [row], _BY_NAME, [doubt])
    if len(named) == 1:
        return Owners(named, _BY_NAME)
    return Owners(
        notes=[_doubt("the roster has this name twice" if named else "not on the roster")]
    )


def _contest(row: Enrolled, rivals: dict[str, Owners]) -> None:
    """The strongest claim keeps the row, unless another is as strong. All are told."""
    first, second, *_rest = sorted(each.how for each in rivals.values())
    for each in rivals.values():
        each.notes.append(_doubt(f"the submissions {', '.join(rivals)} all match {_label(row)}"))
        if each.how != first or first == second:
            each.rows = [other for other in each.rows if other != row]


def same_people(these: list[Enrolled], those: list[Enrolled], ids_hold: bool) -> dict[int, int]:
    """Pairs two lists of people one to one, by index: by number, email, id and lastly name.

    `ids_hold` says that both are about one assignment, so that even Moodle's ids can be compared.
    """

    def lasting(person: Enrolled) -> str:
        return _key(person.id) if ids_hold or not person.temporary_id else ""

    keys: list[Callable[[Enrolled], str]] = [
        lambda person: _key(person.number),
        lambda person: _key(person.email),
        lasting,
        lambda person: "".join(sorted(_words(person.name))),
    ]
    pairs: dict[int, int] = {}
    for rank, key in enumerate(keys):
        ours, theirs = _unique(these, key), _unique(those, key)
        for i, j in ((ours[value], theirs[value]) for value in ours.keys() & theirs.keys()):
            a, b = these[i], those[j]
            # A roster's own ids may be student numbers, so two ids conflict only if both are not.
            stronger = keys[: rank if a.id != a.number and b.id != b.number else min(rank, 2)]
            conflict = any(k(a) and k(b) and k(a) != k(b) for k in stronger)
            is_fit = not conflict and (key is not lasting or names_agree(a.name, b.name))
            if is_fit and i not in pairs and j not in pairs.values():
                pairs[i] = j
    return pairs


def is_same_name(a: str, b: str) -> bool:
    """In any order, and with or without spaces: Canvas writes Ada King as `kingada`."""
    return _spells(a, b, exactly=True) or _spells(b, a, exactly=True)


def names_agree(a: str, b: str) -> bool:
    """False only if both are given, in one script, and neither is a part of the other."""
    scripts = [{c.isascii() for c in "".join(_words(name)) if c.isalpha()} for name in (a, b)]
    return not scripts[0] & scripts[1] or _spells(a, b) or _spells(b, a)


def _spells(parts: str, whole: str, exactly: bool = False) -> bool:
    words, rest = _words(parts), "".join(_words(whole))
    for word in sorted(words, key=len, reverse=True):
        if word not in rest:
            return False
        rest = rest.replace(word, " ", 1)
    return bool(words) and not (exactly and rest.strip())


def _words(name: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[a-z]+|\d+|[^\W\d_a-z]+", plain.casefold())


def _unique(people: list[Enrolled], key: Callable[[Enrolled], str]) -> dict[str, int]:
    places = defaultdict[str, list[int]](list)
    for at, person in enumerate(people):
        places[key(person)].append(at)
    return {value: found[0] for value, found in places.items() if value and len(found) == 1}


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _label(row: Enrolled) -> str:
    return f"{row.name} ({row.number or row.id})".strip()


def _doubt(text: str) -> Note:
    return Note("review", text)
