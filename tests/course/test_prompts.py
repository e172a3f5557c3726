"""A prompt loses no character."""

import unicodedata

import pytest

from course.data.dataset import Vocabulary
from course.errors import InputError
from course.prompts import between_blanks

PROSE = Vocabulary("\n \\_acefé", 8)


@pytest.mark.parametrize(
    ("prompt", "texts"),
    [
        ("a_b＿", ["a", "b", ""]),
        (r"snake\_case _", ["snake_case ", ""]),
        (r"a\b\\_\\\_", ["a\\b\\", "\\_"]),
        ("a\r\n_", ["a\n", ""]),
    ],
)
def test_blanks_and_underscores(prompt, texts):
    assert between_blanks(prompt) == texts


def test_it_is_normalised_as_the_training_text_was():
    tokens = PROSE.encode(unicodedata.normalize("NFD", "café\r\n_\\_"))
    assert tokens == [5, 4, 7, 8, 0, PROSE.K, 3, PROSE.K]


@pytest.mark.parametrize(
    ("vocabulary", "prompt", "named"),
    [
        (PROSE, "a? _", "'?'"),
        (PROSE, "a, _", "','"),
        (PROSE, "a\t_", r"'\t'"),
        (Vocabulary("ACGT", 8), "AC GT", "' '"),
        (Vocabulary("ACGT", 8), r"AC\_", "'_'"),
        (Vocabulary("山月", 10, line=5), "山？月", "'？'"),
        (Vocabulary(".#", 4, line=2, picture=True), "#,", "','"),
    ],
)
def test_a_character_that_the_model_lacks_is_refused_by_name(vocabulary, prompt, named):
    with pytest.raises(InputError) as refusal:
        vocabulary.encode(prompt)
    assert str(refusal.value).startswith(f"{named} is not among")
