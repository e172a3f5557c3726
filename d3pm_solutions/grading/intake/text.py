"""Bytes to text, for files that an editor or a spreadsheet saved."""

import contextlib
import json

from course.errors import InputError

_LAST_COMMON_BIG5 = b"\xc6\x7e"


def decode(data: bytes) -> str:
    """Statistical detectors misread a roster's few Chinese words, so the candidates are fixed."""
    with contextlib.suppress(UnicodeDecodeError):
        return data.decode(json.detect_encoding(data))  # UTF-8, -16 or -32, with or without a BOM
    with contextlib.suppress(UnicodeError):
        text = data.decode("cp950")
        # The "ée" of a Western name is valid Big5 too, but only ever a rare character.
        common = [c.encode("cp950") <= _LAST_COMMON_BIG5 for c in text if not c.isascii()]
        if 2 * sum(common) > len(common):
            return text
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError as error:
        raise InputError("it is not text in UTF-8, UTF-16, Big5 or Windows-1252") from error
