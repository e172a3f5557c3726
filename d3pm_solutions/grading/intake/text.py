"""Bytes to text, for files that an editor or a spreadsheet saved."""

import charset_normalizer

from course.errors import InputError

# Left to choose among all encodings, the detector takes a short Big5 file for Korean.
_LIKELY = ["utf_8", "utf_16", "utf_16_le", "cp950", "cp1252"]


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=_LIKELY, threshold=1.0).best()
    if best is None:
        raise InputError("it is not text in UTF-8, UTF-16, Big5 or Windows-1252")
    return str(best).removeprefix("\ufeff")
