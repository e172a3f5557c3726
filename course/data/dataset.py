"""Sequences of tokens in three splits, and the way between tokens and text."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from course.errors import InputError
from course.language import _

BLANK = "_"
"""How MASK is typed and printed."""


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

        Spaces and punctuation are skipped, unless they are tokens themselves.
        """
        tokens = []
        for character in text:
            if character in (BLANK, "＿"):
                tokens.append(self.K)
            elif character in self.alphabet:
                tokens.append(self.alphabet.index(character))
            elif character.isalnum():
                raise InputError(
                    _(
                        "'{character}' is not among the {K} characters that this model knows. "
                        "Put _ in its place, or choose another."
                    ).format(character=character, K=self.K)
                )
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

    @property
    def train(self) -> np.ndarray:
        """The training tokens as items that do not overlap, (N, L)."""
        return windows(self.stream, self.vocabulary.L)

    def digest(self) -> str:
        """Changes whenever the content does."""
        digest = hashlib.sha256(self.vocabulary.alphabet.encode("utf-8"))
        for tokens in (self.stream, self.validation, self.held_out):
            digest.update(np.ascontiguousarray(tokens).data)
        return digest.hexdigest()


def windows(stream: np.ndarray, L: int) -> np.ndarray:
    """Cuts a stream into as many whole items as it holds, (N, L)."""
    return stream[: len(stream) // L * L].reshape(-1, L)
