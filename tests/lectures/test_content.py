"""The unit's decks as text: their shape, their numbers, and their translation."""

import re
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest

from d3pm_solutions import exercises
from d3pm_solutions.assignment.course_directory import unit
from d3pm_solutions.assignment.lectures import lecture_of
from d3pm_solutions.authoring import Quiz
from tests.lectures.computing import Cited
from tests.support import giveaways, running
from tests.support.running import ALL_PARTS

every_deck = pytest.mark.parametrize("name", ALL_PARTS)
both_languages = pytest.mark.parametrize("language", ["en", "zh-TW"])

NUMBER = re.compile(r"(?<![\w.])(\d+/\d+(?![\d.]\d)|\d+(?:,\d{3})*(?:\.\d+)?%?)", re.ASCII)
NO_QUANTITY = re.compile(r"\\\\\[[\d.]+ex\]|\\t?frac\d\d|\(cell:.*?\)|`.*?`")
LARGEST_INDEX = 13  # of a notebook. Tokens, times and counts of a small example are below it too
OPTION = re.compile(r"(?m)^- \[([ x])\] (.*)\n  - \S")


def slides(name, language="en"):
    return lecture_of(unit(), name, language).slides()


def quantities(text):
    written = NUMBER.findall(NO_QUANTITY.sub(" ", text))
    return [each for each in written if not (each.isdigit() and int(each) <= LARGEST_INDEX)]


def rounds_to(value, written):
    if "/" in written:
        return value == pytest.approx(float(Fraction(written)))
    digits = written.replace(",", "").removesuffix("%")
    scaled = abs(value) * (100 if written.endswith("%") else 1)
    return abs(scaled - float(digits)) <= 0.5 * 10 ** -len(digits.partition(".")[2]) + 1e-9


def flat(values):
    return [float(x) for each in values for x in np.ravel(getattr(each, "numbers", each))]


def computed(name):
    return import_module(f"tests.lectures.computed.nb{name}").ON_SLIDES


@every_deck
@both_languages
def test_every_number_is_one_that_was_computed_for_that_slide(name, language):
    values = computed(name)
    assert values.keys() <= {slide.name for slide in slides(name)}
    unexplained = [
        (slide.name, written)
        for slide in slides(name, language)
        for written in quantities(slide.text)
        if not any(rounds_to(value, written) for value in flat(values.get(slide.name, [])))
    ]
    assert unexplained == []


@every_deck
def test_a_number_that_is_only_cited_is_in_the_notebook(name):
    prose = " ".join(cell.source for cell in running.master(name).cells).replace("{,}", ",")
    stated = {
        float(each.replace(",", "").removesuffix("%")) / (100 if "%" in each else 1)
        for each in NUMBER.findall(prose.replace("/", " "))
    }
    cited = (each for values in computed(name).values() for each in values)
    assert set(flat(each for each in cited if isinstance(each, Cited))) - stated == set()


@every_deck
def test_a_vote_has_one_right_option_which_the_notes_name_and_the_references_give(name):
    votes = [slide for slide in slides(name) if "- [x]" in slide.text]
    assert len(votes) in (2, 3)
    for vote in votes:
        options = OPTION.findall(vote.text)
        assert len(options) == vote.text.count("- [") >= 3  # each has its reason
        ((at, right),) = ((at, text) for at, (tick, text) in enumerate(options) if tick == "x")
        assert re.search(rf"answer(,| is) {'ABCD'[at]}\b", vote.parts[1]), vote.name
        if quantities(right):
            due = flat(computed(name)[vote.name][:1])
            assert all(rounds_to(*pair) for pair in zip(due, quantities(right), strict=True))


@every_deck
def test_a_deck_fills_one_lecture_and_each_slide_has_notes(name):
    deck = slides(name)
    assert 15 <= len(deck) <= 25
    assert 45 <= sum(slide.minutes for slide in deck) <= 50
    assert all(re.fullmatch(r"(?s).{20,}\*\*Watch for:\*\* .{20,}", s.parts[1]) for s in deck)
    homework = next(slide.parts[0] for slide in deck if slide.name == "homework")
    asked = {cell.id for cell in running.answer_cells(running.master(name))}
    assert set() < set(re.findall(r"`(\w+)`", homework)) <= asked


@every_deck
def test_the_chinese_deck_has_the_same_steps_figures_numbers_and_keys(name):
    def skeleton(slide):
        seen = slide.parts[0]
        marks = re.findall(r"(?m)^(?:#+ |\. \. \.|- \[.\]|\||\$\$)|\]\(.*\)$", seen)
        return marks, sorted(quantities(seen))

    assert lecture_of(unit(), name, "zh-TW").problems() == []
    for english, chinese in zip(slides(name), slides(name, "zh-TW"), strict=True):
        assert skeleton(chinese) == skeleton(english), english.name
        assert "**留意**：" in chinese.parts[1]
        keys = re.findall(r"answer(?:,| is) ([A-D])\b", english.text)
        assert re.findall(r"答案是? ([A-D])", chinese.text) == keys, english.name


@pytest.mark.slow
def test_neither_a_slide_nor_its_notes_has_a_graded_answer():
    texts = {
        f"{name} {language}.md": "\n".join(s.text for s in slides(name, language)).encode()
        for name in ALL_PARTS
        for language in ("en", "zh-TW")
    }
    assert giveaways.leaks(texts) == []
    graded = [name for name in exercises.names() if isinstance(exercises.load(name), Quiz)]
    assert [name for name in graded for text in texts.values() if name.encode() in text] == []
