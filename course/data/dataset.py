"""Sequences of tokens in three splits, and the way between tokens and text."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from course.errors import InputError
from course.language import _
from course.prompts import between_blanks

BLANK = "_"
"""How MASK is typed and printed."""
_BETWEEN_LINES = "，。、；,.;"


@dataclass(frozen=True)
class Vocabulary:
    """Token i is `alphabet[i]`, and token K is MASK."""

    alphabet: str = field(repr=False)
    L: int
    line: int | None = None  # tokens in a row of a picture or a line of verse
    picture: bool = False

    @property
    def K(self) -> int:
        return len(self.alphabet)

    def encode(self, text: str) -> list[int]:
        """The L tokens of `text`. `_` is a blank to fill in, and so is whatever is left over.

        Data that come in lines or rows may be typed so: with spaces, and verse with its commas and
        full stops. Any other character that is not a token is refused.
        """
        tokens = []
        for piece in between_blanks(text):
            tokens += [*map(self._token, filter(self._is_not_layout, piece)), self.K]
        tokens.pop()  # no blank follows the last piece
        if len(tokens) > self.L:
            raise InputError(
                _("That is {count} characters, and this model writes {L} at a time.").format(
                    count=len(tokens), L=self.L
                )
            )
        return tokens + [self.K] * (self.L - len(tokens))

    def decode(self, tokens: Iterable[int]) -> str:
        """One sequence as plain text: a picture a row a line, verse with a space between lines."""
        symbols = self.alphabet + BLANK
        text = "".join(symbols[token] for token in tokens)
        width = self.line or self.L
        lines = [text[i : i + width] for i in range(0, len(text), width)]
        return ("\n" if self.picture else " ").join(lines)

    def _is_not_layout(self, character: str) -> bool:
        is_layout = character.isspace() or (character in _BETWEEN_LINES and not self.picture)
        return character in self.alphabet or not (self.line and is_layout)

    def _token(self, character: str) -> int:
        if character not in self.alphabet:
            sentence = _(
                "{character} is not among the {K} characters that this model knows. "
                "Put _ in its place, or choose another."
            )
            raise InputError(sentence.format(character=repr(character), K=self.K))
        return self.alphabet.index(character)


@dataclass(frozen=True)
class Repeats:
    """What a text's validation and held-out splits left out, since it is in the training split."""

    count: int
    out_of: int
    digest: str  # of the data before that, so that a run is identified by its file alone

    def sentence(self) -> str:
        return _(
            "{count:,} of the {out_of:,} characters for validation and the held-out bound "
            "({share:.1%}) are in passages that the training text has too, and are left out."
        ).format(count=self.count, out_of=self.out_of, share=self.count / self.out_of)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A run learns from the training items, picks its best weights on `validation`, and reports
    on `held_out`. Those two are (N, L).

    The training tokens are one stream, in which an item starts every `stride` tokens: L for
    separate items, and 1 for running text, where any window is an item.
    """

    name: str
    vocabulary: Vocabulary
    stream: np.ndarray = field(repr=False)
    stride: int
    validation: np.ndarray = field(repr=False)
    held_out: np.ndarray = field(repr=False)
    entropy: float | None = None  # in bits a token, where it is known
    repeats: Repeats | None = None

    @property
    def train(self) -> np.ndarray:
        """The training tokens as items that do not overlap, (N, L)."""
        return windows(self.stream, self.vocabulary.L)

    def digest(self) -> str:
        """Changes whenever the content does."""
        if self.repeats:
            return self.repeats.digest
        digest = hashlib.sha256(self.vocabulary.alphabet.encode("utf-8"))
        for tokens in (self.stream, self.validation, self.held_out):
            digest.update(np.ascontiguousarray(tokens).data)
        return digest.hexdigest()


def windows(stream: np.ndarray, L: int) -> np.ndarray:
    """Cuts a stream into as many whole items as it holds, (N, L)."""
    return stream[: len(stream) // L * L].reshape(-1, L)
