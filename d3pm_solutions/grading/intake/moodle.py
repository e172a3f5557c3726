"""Moodle's names for downloaded files, and its grading worksheet in any language."""

import re

FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)")
PARTICIPANT = re.compile(r"\s*(?P<word>\D*?)\s*(?P<id>\d+)\s*")

_WORD = re.compile(
    r"Participante?|Partecipante|Teilnehmer.*|Deelnemer|參與者|参与者|参加者|Участник",
    re.IGNORECASE,
)
_UNITS = {  # in days. Anything else is minutes or seconds
    r"years?|年|Jahre?|ans?|années?|años?|anos?|ann[oi]|jaar": 365,
    r"days?|日|天|Tage?n?|jours?|días?|dias?|giorn[oi]|dag(en)?": 1,
    r"hours?|小時|小时|時間?|Stunden?|heures?|horas?|or[ae]|u(ur|ren)": 1 / 24,
}
_SPAN = r"(?P<span>(?:\d{1,3}\s*[^\W\d]+\s*){1,2})"
_LATE = (
    re.compile(rf"(?:過期|过期|逾期|遲交|迟交|[Ee]n retard de|[Ii]n ritardo(?: di)?)\s*{_SPAN}"),
    re.compile(
        rf"{_SPAN}'?\s*(?:late\b|之后|遅|später|verspätet|zu spät|(?:en|de) retard|tarde|después"
        r"|de retraso|atrasado|(?:in|di) ritardo|(?:te )?laat)"
    ),
)


def columns(headings: list[str], rows: list[list[str]], named: dict[str, int]) -> dict[str, int]:
    """Empty if this is no worksheet. A column that is not `named` is known by its place."""
    rows = [row for row in rows if re.search(r"\d", row[0])]  # not a total that someone added
    firsts = [PARTICIPANT.fullmatch(row[0]) for row in rows]
    words = {found["word"] if found else "" for found in firsts}
    if len(words) != 1 or not (word := words.pop()) or headings[0].strip().startswith(word):
        return {}
    places = range(3, len(headings))
    constant = [i for i in places if len({row[i] for row in rows}) == 1]
    maxima = [i for i in constant if re.fullmatch(r"\d+[.,]\d+", rows[0][i].strip())]
    if not (_WORD.fullmatch(word) or (maxima and len(word) > 2 and len(headings) > 6)):
        return {}
    found = {"name": 1} if len(headings) > 1 and 1 not in named.values() else {}
    if emails := [i for i in range(len(headings)) if all("@" in row[i] for row in rows)]:
        found["email"] = emails[0]
    if (grade := named.get("grade", maxima[-1] - 1 if maxima else None)) is not None:
        found |= {"grade": grade, "status": named.get("group", grade) - 1}
        if grade + 1 in constant and re.fullmatch(r"\d+([.,]\d+)?", rows[0][grade + 1].strip()):
            found["maximum"] = grade + 1
    if found.get("status") in (0, found.get("name"), found.get("email"), *named.values()):
        found.pop("status", None)
    return found | named | {"id": 0}


def is_participant(text: str) -> bool:
    return bool((found := PARTICIPANT.fullmatch(text)) and _WORD.fullmatch(found["word"]))


def real_name(name: str, participant: str) -> str:
    """Empty for "Participant 7", which stands for a name while marking is anonymous."""
    found = PARTICIPANT.fullmatch(name)
    return "" if found and found["id"] == participant and _WORD.fullmatch(found["word"]) else name


def days_late(status: str) -> float | None:
    """From "Submitted for grading - 2 days 3 hours late". None if a span is not understood."""
    if found := next(filter(None, (pattern.search(status) for pattern in _LATE)), None):
        parts = re.findall(r"(\d+)\s*([^\W\d]+)", found["span"])
        return sum(int(count) * _in_days(unit) for count, unit in parts)
    # An extension is given as a date, and work that is overdue has not been handed in.
    rest = [part for part in status.split(" - ") if not re.search(r"\d{4}|overdue|early", part)]
    return None if re.search(r"\d", "".join(rest)) else 0


def _in_days(unit: str) -> float:
    return next((d for names, d in _UNITS.items() if re.fullmatch(names, unit, re.I)), 1 / 1440)
