"""Puts a draw's numbers into a kind's texts, in the current language."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from d3pm_solutions.authoring.definition import Unsound
from d3pm_solutions.common.messages import _

FIELD = re.compile(r"@([A-Za-z]\w*)", re.ASCII)
_CODE = re.compile(r"(```.*?```|`[^`]+`)", re.DOTALL)
_LARGEST_DENOMINATOR = 1000


def filled(text: str, values: Mapping[str, Any]) -> str:
    """Between backticks a value is written as Python, and elsewhere as LaTeX."""

    def value(field: re.Match[str]) -> Any:
        if field[1] not in values:
            raise Unsound(f"a text has @{field[1]}, which neither `draw` nor `values` returns")
        return values[field[1]]

    def in_prose(field: re.Match[str]) -> str:
        each = value(field)
        return filled(each, values) if isinstance(each, str) else as_latex(each)

    pieces = _CODE.split(_(text))
    pieces[::2] = (FIELD.sub(in_prose, piece) for piece in pieces[::2])
    pieces[1::2] = (FIELD.sub(lambda f: as_python(value(f)), piece) for piece in pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=4096)
def is_exact(number: float) -> bool:
    """Whether `written` gives all of it."""
    return abs(float(Fraction(written(number))) - number) < 1e-9


@lru_cache(maxsize=4096)
def written(number: float) -> str:
    """A short decimal, or else a simple fraction, or else the number to three decimals."""
    number = float(number)
    fraction = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
    if abs(round(number, 5) - number) > 1e-11 and abs(fraction - number) < 1e-11:
        return str(fraction)
    digits = 5 if abs(round(number, 5) - number) <= 1e-11 else 3
    return f"{round(number, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def as_answer(answer: float | str | None) -> str:
    """A letter or a number, for a key. A fraction is also given rounded."""
    if answer is None or isinstance(answer, str):
        return answer or ""
    if abs(round(answer, 5) - answer) < 1e-11:
        return written(answer)
    fraction = Fraction(answer).limit_denominator(_LARGEST_DENOMINATOR)
    exact = str(fraction) if abs(fraction - answer) < 1e-11 else written(answer)
    return f"{exact} ≈ {answer:.3f}" if is_exact(answer) else exact


def as_latex(value: Any) -> str:
    """A number needs no dollar signs around it, and a row or a matrix does."""
    array = np.asarray(value)
    if array.ndim == 0:
        return written(array.item())
    if array.ndim == 1:
        return "(" + r",\; ".join(map(written, array)) + ")"
    rows = r" \\ ".join(" & ".join(map(written, row)) for row in array)
    return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"


def as_python(value: Any) -> str:
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    return written(value) if np.ndim(value) == 0 else f"[{', '.join(map(as_python, value))}]"
