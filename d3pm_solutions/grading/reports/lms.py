"""Marks and feedback in the forms that Canvas and Moodle import."""

import json
import re
from dataclasses import dataclass

from course.errors import InputError
from d3pm_solutions.assignment.course_directory import Assignment
from d3pm_solutions.grading.intake import canvas
from d3pm_solutions.grading.intake.roster import Enrolled
from d3pm_solutions.grading.intake.sheets import Sheet, plain, squeezed
from d3pm_solutions.grading.reports.wording import number
from d3pm_solutions.spreadsheets import as_csv
from d3pm_solutions.zips import zipped


@dataclass(frozen=True)
class MarksColumn:
    """The column of an instructor's sheet that takes the marks."""

    sheet: Sheet
    at: int

    @property
    def maximum(self) -> float | None:
        text = self._maximum.replace(",", ".")
        return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else None

    def filled_in(self, marks: dict[int, float]) -> str:
        """A sheet with the rows on these lines and no others, since a blank cell erases a mark.

        Canvas would write back every other assignment's column too, so those are left out.
        """
        sheet = self.sheet
        kept = [*range(len(sheet.headings))]
        if sheet.is_canvas:
            kept = [*range(sheet.columns["section"] + 1), self.at]
        samples = [self._maximum, *(row[self.at] for _line, row in sheet.rows)]
        point = "," if any(re.fullmatch(r"\d+,\d+", text) for text in samples) else "."
        rows = [sheet.headings, *self._points_possible]
        for line, row in sheet.rows:
            if line in marks:
                rows.append(
                    [*row[: self.at], number(marks[line]).replace(".", point), *row[self.at + 1 :]]
                )
        delimiter = ";" if sheet.is_canvas and sheet.delimiter == ";" else ","
        return as_csv(([row[at] for at in kept] for row in rows), delimiter)

    @property
    def _points_possible(self) -> list[list[str]]:
        return [row for _line, row in self.sheet.rows if plain(row[0]) == "Points Possible"]

    @property
    def _maximum(self) -> str:
        if "maximum" in self.sheet.columns:
            return self.sheet.rows[0][1][self.sheet.columns["maximum"]].strip()
        return "".join(row[self.at].strip() for row in self._points_possible[:1])


def marks_column(sheet: Sheet, assignment: Assignment, column: str | None) -> MarksColumn:
    if sheet.is_canvas:
        titles = canvas.assignment_columns(sheet)
        own = canvas.own_columns(sheet, assignment.name, [each.name for each in assignment.others])
        found = canvas.columns_for(sheet, column) if column else own
    elif sheet.is_moodle:
        titles = dict(enumerate(sheet.headings))
        named = [at for at, title in titles.items() if squeezed(title) == squeezed(column or "")]
        found = named if column else [sheet.columns["grade"]] if "grade" in sheet.columns else []
    else:
        raise InputError("it is neither Canvas's gradebook export nor Moodle's grading worksheet")
    if len(found) != 1:
        choices = ", ".join(map(repr, titles.values())) or "none"
        raise InputError(f"say with --column which column takes the marks. It has {choices}")
    return MarksColumn(sheet, found[0])


def for_moodle(row: Enrolled, page: str) -> tuple[str, bytes]:
    """Moodle splits the folder's name at underscores, and takes the second part for the id."""
    name = re.sub(r"[\W_]+", " ", row.name).strip() or "Participant"
    return f"{name}_{row.id}_assignsubmission_file_/feedback.html", page.encode()


def for_canvas(row: Enrolled, page: str, attachments: dict[int, str]) -> tuple[str, bytes] | None:
    """Canvas shows it under the name of one of the student's files, so it is of that kind."""
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": page}}
    cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "source": "",
        "execution_count": None,
    }
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {},
        "cells": [cell | {"outputs": [output]}],
    }
    kinds = {
        ".ipynb": json.dumps(notebook, indent=1).encode(),
        ".zip": zipped({"feedback.html": page.encode()}),
    }
    for suffix, content in kinds.items():
        for attachment, name in sorted(attachments.items()):
            if name.lower().endswith(suffix):
                return f"student_{row.id}_{attachment}_feedback{suffix}", content
    return None
