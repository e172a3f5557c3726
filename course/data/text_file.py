"""Any text file as a data set: a token is a character, and an item is a window of L of them."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from course.data.dataset import Dataset, Vocabulary, windows
from course.errors import InputError
from course.language import _

# The last three are refused. They are candidates so that none of them is taken for UTF-16.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp950", "gbk", "cp1252"]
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
    from charset_normalizer import from_bytes  # here, since the shipped data sets need none

    # The threshold lets through text that reads as gibberish, such as DNA or source code.
    found = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10).best()
    if found is None or not found.encoding.startswith("utf") or "\0" in (text := str(found)):
        raise InputError(
            _("{path} is not text in UTF-8 or UTF-16. Save it as UTF-8 text.").format(path=path)
        )
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))
