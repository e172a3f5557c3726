"""Any text file as a data set: a token is a character, and an item is a window of L of them."""

import io
import json
import unicodedata
from pathlib import Path

import numpy as np

from course.data.dataset import Dataset, Vocabulary, windows
from course.errors import InputError
from course.language import _

_PARTS = 20  # text8's convention: the last twentieth is held out, and the one before validates
_FEWEST_WINDOWS = 2  # a standard error needs two


def read_text(path: str | Path, L: int) -> Dataset:
    """Reads a UTF-8 or UTF-16 file, and splits it 90:5:5 in reading order."""
    path = Path(path)
    text = _decode(path)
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
    train, validation, held_out = np.split(tokens, [-2 * part, -part])
    vocabulary = Vocabulary(alphabet, L)
    return Dataset(path.stem, vocabulary, train, 1, windows(validation, L), windows(held_out, L))


def _decode(path: Path) -> str:
    raw = path.read_bytes()
    # JSON's detector is the standard library's one way to tell UTF-8, -16 and -32 apart.
    # The wrapper drops the BOM, and turns every kind of line end into \n.
    try:
        text = io.TextIOWrapper(io.BytesIO(raw), encoding=json.detect_encoding(raw)).read()
    except UnicodeDecodeError as error:
        raise InputError(
            _(
                "{path} cannot be decoded: byte {position} is not valid {encoding}. "
                "Save it as UTF-8 text."
            ).format(path=path, position=error.start, encoding=error.encoding.upper())
        ) from None
    if "\0" in text:
        raise InputError(
            _("{path} is not text: it holds zero bytes. Save it as UTF-8 text.").format(path=path)
        )
    return unicodedata.normalize("NFC", text)
