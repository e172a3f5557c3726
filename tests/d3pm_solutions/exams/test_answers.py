"""An answer or a mark, as people type it."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from d3pm_solutions.exams import answers
from d3pm_solutions.exams.answers import Untypable, tidied
from d3pm_solutions.exams.filling import as_answer, written
from d3pm_solutions.exams.papers import Question


def question(answer=0.25, form="number"):
    return Question(1, "kind", form, 2, 2, {}, "", "", answer, 0.005, options=("", "", ""))


@pytest.mark.parametrize(
    ("number", "ways"),
    [
        (
            "1/4",
            "0.25|0,25|.25|,25|1/4|1 / 4|25%|25 %|25,0%|'1/4|=1/4|¼|０．２５|1／4|2.5E-01|0.1/0.4",
        ),
        ("3/2", "1.5|1,5|1,500|1 1/2|1½|+1.5|1.5 bits|150%|≈1.5"),
        ("-3/2", "-1.5|−1.5|– 3/2|-1 1/2|'-3/2"),
    ],
)
def test_one_number_in_many_ways(number, ways):
    assert {answers.read(question(), tidied(way)) for way in ways.split("|")} == {Fraction(number)}


@pytest.mark.parametrize(
    "typed",
    [
        *("4-Jan", "Jan-04", "1-Apr-26", "04. Jan", "4-janv.", "1月4日", "46026", "01.IV"),
        *("2026/1/4", "1/4/2026", "04.01.2026", "2026-01-04 00:00:00"),
    ],
)
def test_a_fraction_that_became_a_date_is_named(typed):
    for read in (lambda: answers.read(question(), typed), lambda: answers.read_mark(typed, 4)):
        with pytest.raises(Untypable, match="looks like a date"):
            read()


@pytest.mark.parametrize("typed", ["B", "0.2 or 0.3", "1.5 nats", "nan", "1e999", "#VALUE!", "1 2"])
def test_anything_else_is_no_number(typed):
    with pytest.raises(Untypable):
        answers.read(question(), typed)


def test_letters_blanks_and_marks():
    choice = question("B", "choice")
    assert {answers.read(choice, tidied(each)) for each in ("b", "(B)", "B.", "（ｂ）")} == {"B"}
    assert [answers.read(question(), each) for each in ("", "-", "?", "1/0")] == [None] * 4
    assert [answers.read_mark(each, 4) for each in ("3", "2,5", "3/4", "0")] == [3, 2.5, 3, 0]
    for typed in ("D", "AB", "2"):
        with pytest.raises(Untypable, match="letters A, B, C"):
            answers.read(choice, typed)
    for typed in ("5", "-1", "1/2", "75%", "A"):
        with pytest.raises(Untypable, match="from 0 to 4"):
            answers.read_mark(typed, 4)


@given(st.fractions(-50, 50, max_denominator=1000))
def test_a_right_number_earns_its_marks_however_it_is_rounded_and_a_wrong_one_none(right):
    asked = question(float(right))
    for typed in (str(right), written(right), *(f"{float(right):.{n}f}" for n in (2, 3, 6))):
        assert answers.is_right(asked, answers.read(asked, typed))
    assert not answers.is_right(asked, answers.read(asked, f"{float(right) + 0.007:.4f}"))


def test_a_key_shows_the_forms_that_a_student_may_write():
    shown = list(map(as_answer, [0.25, 3 / 16, 7 / 43, 0.1944, 2**0.5, "B", None]))
    assert shown == ["0.25", "0.1875", "7/43 ≈ 0.163", "0.1944", "1.414", "B", ""]
