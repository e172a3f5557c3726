"""Any text file as a data set: a token is a character, and an item is a window of L of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from course.data.dataset import Dataset, Repeats, Vocabulary, windows
from course.data.repeats import repeated
from course.errors import InputError
from course.language import _
from course.prompts import normalised
from course.text import decode

_PARTS = 20  # text8's convention: the last twentieth is held out, and the one before validates
_FEWEST_WINDOWS = 2  # a standard error needs two
_PASSAGE = 50  # characters in a row. Shorter ones recur in any language, and are fair to learn
_LINE = 10  # the same for a whole line, as in a file of poems or of sentences


def read_text(path: str | Path, L: int, encoding: str = "") -> Dataset:
    """Reads a file that is Unicode or else in `encoding`, and splits it 90:5:5 in reading order.

    The last two splits leave out each passage and each line that the first has too.
    """
    path = Path(path)
    text = _read(path, encoding)
    if not text.strip():
        raise InputError(_("{path} holds no text.").format(path=path))
    needed = _PARTS * _FEWEST_WINDOWS * L
    if len(text) < needed:
        raise InputError(
            _(
                "{path} is too short: it has {count} characters, "
                "and training on windows of {L} needs at least {needed}."
            ).format(path=path, count=len(text), L=L, needed=needed)
        )
    alphabet = "".join(sorted(set(text)))
    # Translating to code points 0..K-1 keeps a 100 MB file out of 64-bit arrays.
    numbered = text.translate({ord(character): i for i, character in enumerate(alphabet)})
    codec, dtype = ("latin-1", "u1") if len(alphabet) <= 256 else ("utf-32-le", "<i4")
    tokens = np.frombuffer(bytearray(numbered, codec, "surrogatepass"), dtype=dtype)
    part = len(tokens) // _PARTS
    train, *others = np.split(tokens, [-2 * part, -part])
    validation, held_out = (windows(each, L) for each in others)
    whole = Dataset(path.stem, Vocabulary(alphabet, L), train, 1, validation, held_out)
    lines = _repeated_lines(text[-2 * part :], text[: -2 * part])
    passages = repeated(tokens[-2 * part :], train, _PASSAGE)
    if not (seen := lines | passages).any():
        return whole
    halves = zip(others, np.split(lines, 2), np.split(passages, 2), strict=True)
    # Without a whole line, a text is still a text. A passage leaves a gap that no window spans.
    validation, held_out = (_fresh_windows(x[~gone], gaps[~gone], L) for x, gone, gaps in halves)
    if min(len(validation), len(held_out)) < _FEWEST_WINDOWS:
        sentence = _(
            "{path} repeats itself: {share:.0%} of its last tenth also occurs earlier, so too "
            "little is left to measure a held-out bound on. Remove the repeats, or add new text "
            "at its end."
        )
        raise InputError(sentence.format(path=path, share=seen.mean()))
    repeats = Repeats(int(seen.sum()), len(seen), whole.digest())
    return replace(whole, validation=validation, held_out=held_out, repeats=repeats)


def _read(path: Path, encoding: str) -> str:
    text = decode(path.read_bytes(), encoding)
    if text is None or "\0" in text:
        sentence = _(
            "{path} is not text in {encodings}. Save it as UTF-8, or tell `d3pm train` its "
            "encoding, as in `--encoding big5` (or gbk, cp1252, utf-16-le)."
        )
        encodings = " / ".join(filter(None, ["UTF-8", "UTF-16", encoding]))
        raise InputError(sentence.format(path=path, encodings=encodings))
    return normalised(text)


def _repeated_lines(text: str, elsewhere: str) -> np.ndarray:
    """For each character, whether it is in a line that `elsewhere` has too."""
    lines, known = text.splitlines(keepends=True), set(elsewhere.splitlines(keepends=True))
    is_known = [len(line.strip()) >= _LINE and line in known for line in lines]
    return np.repeat(is_known, list(map(len, lines)))


def _fresh_windows(tokens: np.ndarray, seen: np.ndarray, L: int) -> np.ndarray:
    """As many windows as fit between the tokens that were `seen`, (N, L)."""
    edges = np.flatnonzero(np.diff(seen, prepend=True, append=True))
    stretches = (windows(tokens[start:end], L) for start, end in edges.reshape(-1, 2))
    return np.concatenate([windows(tokens[:0], L), *stretches])
