"""Marks all that one student handed in, and accounts for each of their files."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from course.language import ENGLISH, languages, speaking
from d3pm_solutions.grading.intake.contents import Contents
from d3pm_solutions.grading.masters import Master
from d3pm_solutions.grading.notebook_marking import Conditions, Marked, mark_notebook
from d3pm_solutions.grading.repair.identifying import Copy, contenders, identify
from d3pm_solutions.grading.repair.matching import repairs
from d3pm_solutions.grading.repair.statements import statements
from d3pm_solutions.grading.repair.timeline import Timeline
from d3pm_solutions.grading.results import Note, Result, Status
from d3pm_solutions.grading.testing import peeking
from d3pm_solutions.messages import _

MAX_COPIES = 4  # different copies of one notebook that are run
_MAX_LISTED = 20


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: list[tuple[Timeline, Marked]]  # one for each graded master, handed in or not
    recognised: list[str]  # every master that a file was a copy of, graded or not


def mark_student(contents: Contents, masters: list[Master], conditions: Conditions) -> Graded:
    copies, foreign = identify(contents.notebooks, masters)
    graded = [master for master in masters if master.graded]
    language = _language([copy for found in copies.values() for copy in found])
    with speaking(language):
        notebooks = [_best(master, copies[master.name], contents, conditions) for master in graded]
        notes = [
            replace(note, text=f"{timeline.master.name}: {note.text}")
            for timeline, marked in notebooks
            for note in marked.notes
        ]
        handed_in = [master.name for master in graded if copies[master.name]]
        all_worked = all(any(copy.work for copy in copies[master.name]) for master in graded)
        notes += _unread(contents, "review" if all_worked else "unreadable")
    if foreign:
        paths = _listed([notebook.path for notebook in foreign])
        notes.append(Note("ok" if all_worked else "review", f"not notebooks of this unit: {paths}"))
    if contents.others:
        notes.append(
            Note("ok", f"not notebooks, so not graded on their own: {_listed(contents.others)}")
        )
    if not contents.notebooks:
        notes.append(Note("unreadable", "no notebook that can be read was handed in"))
    elif missing := [master.name for master in graded if master.name not in handed_in]:
        notes.append(Note("ok" if handed_in else "review", f"not handed in: {', '.join(missing)}"))
    marks = tuple(mark for _timeline, marked in notebooks for mark in marked.marks)
    result = Result(language, marks, tuple(notes), tuple(handed_in))
    return Graded(result, notebooks, [name for name, found in copies.items() if found])


def _best(
    master: Master, copies: list[Copy], contents: Contents, conditions: Conditions
) -> tuple[Timeline, Marked]:
    if not copies:
        absent = Timeline(master, [])
        return absent, mark_notebook(absent, {}, conditions)
    rivals = contenders(copies)
    tried = [
        (c, mark_notebook(c.timeline, contents.modules, conditions)) for c in rivals[:MAX_COPIES]
    ]
    copy, marked = max(tried, key=lambda pair: (_total(pair[1]), _written(pair[1])))
    path, notes = copy.notebook.path, []
    if len({_outcome(each) for _copy, each in tried}) > 1 or len(rivals) > MAX_COPIES:
        totals = ", ".join(f"{each.notebook.path} earns {_total(m):g}" for each, m in tried)
        notes.append(Note("review", f"{len(rivals)} copies differ ({totals}). The best was given"))
    notes += _answers_elsewhere(marked, contents)
    if copy.is_borrowed:
        doubt = f"its marks were given for functions in {path}, which may be only helpers there"
        return copy.timeline, replace(marked, notes=[Note("review", doubt), *notes, *marked.notes])
    if passed_over := [other.notebook.path for other in copies if other is not copy]:
        told = _("There are several copies of `{notebook}`. The one marked is `{file}`.")
        text = f"graded {path}, and not {_listed(passed_over)}"
        notes.append(Note("repaired", text, told.format(notebook=master.name, file=path)))
    elif copy.is_renamed:
        notes.append(Note("repaired", f"recognised by its content in {path}"))
    notes += repairs(copy.notebook, master, copy.timeline.cells) + marked.notes
    notes += [note for _copy, each in tried for note in each.notes if note == peeking()]
    return copy.timeline, replace(marked, notes=list(dict.fromkeys(notes)))


def _answers_elsewhere(marked: Marked, contents: Contents) -> list[Note]:
    """An unanswered exercise may be answered in another notebook, a text cell or a module."""
    blank = {mark.name for mark in marked.marks if mark.status == "unattempted"}
    texts = [(f"{path}.py", text) for path, text in contents.modules.items()]
    texts += [(n.path, c.source) for n in contents.notebooks for c in n.cells if not c.is_setup]
    found = {
        name: path
        for path, text in texts
        if not blank.isdisjoint(re.findall(r"\bdef +(\w+)", text))
        for statement in statements(re.sub(r"(?m)^```.*", "", text))
        if statement.kind == "function" and not statement.blank
        for name in blank & statement.binds
    }
    return [
        Note("review", f"{name} is unanswered and earned 0, but {path} has a function of that name")
        for name, path in found.items()
    ]


def _total(marked: Marked) -> float:
    return sum(mark.points for mark in marked.marks)


def _written(marked: Marked) -> int:
    return sum(mark.status == "written" for mark in marked.marks)


def _outcome(marked: Marked) -> tuple[object, ...]:
    return tuple(mark.points if mark.automatic else mark.answer for mark in marked.marks)


def _language(copies: list[Copy]) -> str:
    """That of most of the notebooks that were worked in, or failing that of any."""
    for group in ([copy for copy in copies if copy.work], copies):
        spoken = Counter(c.notebook.language for c in group if c.notebook.language in languages())
        if spoken:
            return spoken.most_common(1)[0][0]
    return ENGLISH


def _unread(contents: Contents, status: Status) -> list[Note]:
    told = _("The file `{file}` could not be read.")
    notes = [
        Note(status, f"{path} cannot be read: {cause}", told.format(file=path))
        for path, cause in contents.unreadable[:_MAX_LISTED]
    ]
    if more := contents.unreadable[_MAX_LISTED:]:
        notes.append(Note(status, f"{len(more)} more files cannot be read"))
    return notes


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _MAX_LISTED} more" if len(paths) > _MAX_LISTED else ""
    return ", ".join(paths[:_MAX_LISTED]) + more
