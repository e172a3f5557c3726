"""Which of a submission's hand-ins is the later, and which one each notebook counts from."""

from dataclasses import replace

from d3pm_solutions.grading.record.facts import HandIn, Mend, Notebook
from d3pm_solutions.grading.record.journal import Record
from d3pm_solutions.grading.results import Note, Result


def in_order(record: Record, assignment: str) -> dict[str, list[HandIn]]:
    """Each submission's hand-ins as they now stand, the oldest first."""
    ordered: dict[str, list[HandIn]] = {}
    taken = record.every(HandIn, assignment).values()
    for new in sorted(taken, key=lambda each: (each.submission, each.serial)):
        known = ordered.setdefault(new.submission, [])
        newer = (at for at, old in enumerate(known) if not new.is_chosen and _is_older(new, old))
        known.insert(next(newer, len(known)), new)
    mends = record.every(Mend, assignment)
    return {s: [_mended(h, mends.get(h.key)) for h in each] for s, each in ordered.items()}


def proven_older(new: HandIn, old: HandIn) -> bool | None:
    """By the LMS's ids, which only grow, or by timestamps. None if neither says."""
    ours, theirs = (max(each.sender.attachments, default=0) for each in (new, old))
    if ours and theirs and ours != theirs:
        return ours < theirs
    if new.when.timestamp and old.when.timestamp:
        return new.when.timestamp < old.when.timestamp
    return None


def doubts_about_order(hand_ins: list[HandIn]) -> list[Note]:
    """The dates on files are enough to keep work from being replaced, and not to be sure."""
    latest = hand_ins[-1]
    return [
        Note(
            "review",
            f"files dated {each.dated} were graded after newer ones, of {latest.dated}, and did "
            f"not replace them. If they should, grade them with --student {latest.submission}",
        )
        for each in hand_ins
        if each.serial > latest.serial and proven_older(each, latest) is None
    ]


def counting(notebook: Notebook, marked: list[tuple[HandIn, Result]]) -> tuple[int, int]:
    """The places in `marked` of the hand-in that counts, and of the first that had the same work.

    That is the latest with work in the notebook. Failing any, it is the latest with a copy of it.
    """
    worked = [at for at, (_hand_in, result) in enumerate(marked) if work_in(notebook, result)]
    held = (at for at, (_, r) in enumerate(marked) if {*notebook.names} & {*r.handed_in})
    last = first = worked[-1] if worked else max(held, default=len(marked) - 1)
    for at in reversed(worked[:-1]):
        if _state(notebook, marked[at][1]) != _state(notebook, marked[last][1]):
            break
        first = at
    return last, first


def work_in(notebook: Notebook, result: Result) -> str:
    return next((result.works[name] for name in notebook.names if name in result.works), "")


def _state(notebook: Notebook, result: Result) -> tuple[str, list[float]]:
    """The marks are part of it, since a file beside an unchanged notebook can change them."""
    points = [mark.points for mark in result.marks if mark.notebook in notebook.names]
    return work_in(notebook, result), points


def _is_older(new: HandIn, old: HandIn) -> bool:
    proof = proven_older(new, old)
    return "" < new.dated < old.dated if proof is None else proof


def _mended(hand_in: HandIn, mend: Mend | None) -> HandIn:
    if mend is None:
        return hand_in
    when = replace(hand_in.when, timestamp=mend.timestamp)
    return replace(hand_in, files=mend.files, when=when, notes=mend.notes)
