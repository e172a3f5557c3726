"""The reader: the notebooks as one tagged PDF, with a glossary and references."""

from collections.abc import Sequence
from typing import Any

from course.errors import InputError
from course.language import ENGLISH, current_language, speaking
from d3pm_solutions.assignment.parts import PARTS
from d3pm_solutions.common.messages import _
from d3pm_solutions.publishing import glossary, references
from d3pm_solutions.publishing.chapters import Chapter
from d3pm_solutions.publishing.printing import typesetting
from d3pm_solutions.publishing.printing.chapter import Printed
from d3pm_solutions.publishing.printing.markup import formula, to_typst

FILE = "reader.pdf"


def pdf(chapters: Sequence[Chapter], paper: str) -> bytes:
    """They are all in one language."""
    with speaking(chapters[0].language):
        printed = [Printed(each, [chapter.name for chapter in chapters]) for each in chapters]
        parts: dict[str, list[dict[str, Any]]] = {}
        for each in printed:
            parts.setdefault(_part(each.chapter), []).append(_chapter(each))
        places = {f"{each.chapter.name}/{cell}" for each in printed for cell in each.pieces}
        front = typesetting.settings(_("Discrete diffusion"), paper) | {"words": _words()}
        back = {
            "terms": [_term(term, places) for term in glossary.TERMS],
            "symbols": [_entry(formula(s.latex, False), s, places) for s in glossary.SYMBOLS],
            "references": _references(printed),
        }
    pictures = {path: data for each in printed for path, data in each.converter.pictures.items()}
    content = front | back | {"parts": list(parts.items())}
    try:
        return typesetting.pdf("reader", content, pictures, tagged=True)
    except typesetting.Unprintable as error:
        raise InputError(_culprit(printed, front, pictures) or str(error)) from error


def _part(chapter: Chapter) -> str:
    """The unit's own title, also for a notebook that a week has borrowed."""
    homes = (part.title for part in PARTS.values() if chapter.name in part.notebooks)
    return _(next(homes, chapter.assignment.title))


def _chapter(printed: Printed) -> dict[str, Any]:
    return {"name": printed.chapter.name, "cells": list(printed.pieces.items())}


def _words() -> dict[str, str]:
    about = _(
        "This book is the course's notebooks on paper. Each chapter is one notebook, with its "
        "derivations unfolded. The exercises have no answers here: write them in the notebook, "
        "where a check tells you how you did.\n\n"
        "Where the text says to run a cell, its result is printed under its code, as it comes out "
        "once the exercises are solved. The longer training runs were recorded beforehand on a "
        "CPU, so your own numbers will differ a little.\n\n"
        "Each chapter ends with notes on its practice questions. The glossary and the references "
        "give the page on which each entry comes up."
    )
    credit = _(
        "The digits come from MNIST, by LeCun, Cortes and Burges, and the verse from the "
        "chinese-poetry project."
    )
    return {
        "subtitle": _("From one token to a language model"),
        "about": to_typst(f"{about}\n\n{credit}"),
        "contents": _("Contents"),
        "glossary": _("Glossary and notation"),
        "terms": _("Terms"),
        "notation": _("Notation"),
        "references": _("References"),
    }


def _term(term: glossary.Term, places: set[str]) -> dict[str, Any]:
    """Under its English name, by which they are sorted."""
    names = (name for each in (ENGLISH, current_language()) for name in term.names(each)[:1])
    return _entry(to_typst(" · ".join(dict.fromkeys(names))), term, places)


def _entry(name: str, entry: glossary.Term | glossary.Symbol, places: set[str]) -> dict[str, Any]:
    met = places & {f"{entry.notebook}/{entry.cell}"}
    return {"name": name, "text": to_typst(_(entry.meaning)), "places": list(met)}


def _references(printed: list[Printed]) -> list[dict[str, Any]]:
    """The works that the masters mention, each with its first mention in each chapter."""
    entries = []
    for work in references.WORKS:
        places = []
        for each in printed:
            prose = (c for c in each.chapter.master.cells if not c.is_code and c.id in each.pieces)
            cells = [cell.id for cell in prose if work.is_mentioned_in(cell.released)]
            places += [f"{each.chapter.name}/{cell}" for cell in cells[:1]]
        entries += [{"text": to_typst(work.citation), "places": places}] if places else []
    return entries


def _culprit(printed: list[Printed], front: dict[str, Any], pictures: dict[str, bytes]) -> str:
    """Names the first cell that Typst refuses by itself. Empty if there is none."""

    def refusal(markup: str) -> str:
        used = {path: data for path, data in pictures.items() if path in markup}
        try:
            typesetting.pdf("trial", front | {"markup": markup}, used)
        except typesetting.Unprintable as error:
            return str(error)
        return ""

    for each in (each for each in printed if refusal("\n\n".join(each.pieces.values()))):
        for cell, markup in each.pieces.items():
            if cause := refusal(markup):
                return f"{each.chapter.name}, in the cell {cell}: {cause}"
    return ""
