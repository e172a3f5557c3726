"""Bytes to text, for what a spreadsheet, an editor or a zip program saved."""

import re

SAVED_TEXT = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "big5", "gb18030", "cp1252")
FILE_NAMES = ("utf-8", "big5", "gb18030", "cp437")


def encoding_of(data: bytes, candidates: tuple[str, ...] = SAVED_TEXT) -> str:
    import chardet  # here, since it would cost every worker 6 MB, and few need it

    # Long runs of ASCII are the same in every candidate, and would outvote a few Chinese names.
    sample = re.sub(rb"(?<=[ -~])[ -~]{3,}", b" ", data)
    found = chardet.detect(
        sample, include_encodings=candidates, max_bytes=len(data) + 1, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
