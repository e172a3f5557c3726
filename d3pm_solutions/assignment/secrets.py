"""Recognises the masters' solutions, hidden tests and mark schemes in a file, by their words.

A text is cut into runs of four words, so layout, punctuation and delimiters do not matter. The runs
that students are given anyway do not count.
"""

import ast
import gzip
import html
import io
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from course.text import decode

Run = tuple[str, ...]

_WORD = re.compile(r"\w+|[^\x00-\x7f]", re.ASCII)  # a Chinese character is a word
_TAG_OR_PICTURE = re.compile(r"</?[A-Za-z][^<>\n]*>|[\w+/]{200,}")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\[nrt]")
_FEWEST_RUNS = 8  # a shorter secret is recognised only whole
_CHUNK = 2**22
_MAX_ARCHIVE_DEPTH = 3
# How much of a secret a file must hold. A notebook's worked example may rightly come close.
_IN_A_FILE, _IN_A_NOTEBOOK = 0.5, 0.9


@dataclass(frozen=True)
class Secret:
    name: str  # as an instructor is told it
    runs: frozenset[Run]
    is_test: bool


@dataclass(frozen=True)
class Secrets:
    all: tuple[Secret, ...]
    delimiters: tuple[str, ...]  # in pairs: the lines that begin and end each kind of secret

    def in_file(self, data: bytes) -> str:
        """Names a secret that a file of any kind holds. Empty if it holds none."""
        for text in _texts(data, _MAX_ARCHIVE_DEPTH):
            if found := _first_held(self.all, text, _IN_A_FILE):
                return found
            for begin, end in zip(self.delimiters[::2], self.delimiters[1::2], strict=True):
                if begin in text and end in text:
                    return f"a region marked {begin}"
        return ""

    def in_notebook(self, sources: Iterable[str]) -> str:
        """Names an answer that a student's notebook still holds. Empty if it holds none."""
        answers = tuple(secret for secret in self.all if not secret.is_test)
        return _first_held(answers, "\n".join(sources), _IN_A_NOTEBOOK)


def secrets_of(
    name: str, source: str, is_test: bool, public: tuple[set[Run], ...], delimiters: Iterable[str]
) -> Iterator[Secret]:
    """One cell's: all of it, its code without comments, and each long region by itself."""
    regions = re.split(f"(?m)^.*(?:{'|'.join(map(re.escape, delimiters))}).*$", source)
    whole = "\n".join(regions)
    for text in (whole, _bare_code(whole), *regions):
        runs = frozenset(run for run in runs_of(text) if not any(run in each for each in public))
        if len(runs) >= (_FEWEST_RUNS if text in regions[1:] else 1):
            yield Secret(name, runs, is_test)


def runs_of(text: str) -> Iterator[Run]:
    """The same for a text, for a page that shows it, and for JSON that holds it."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    words = _WORD.findall(html.unescape(_TAG_OR_PICTURE.sub("", text)))
    return zip(words, words[1:], words[2:], words[3:], strict=False)


def _first_held(secrets: tuple[Secret, ...], text: str, share: float) -> str:
    known, held = set[Run]().union(*(secret.runs for secret in secrets)), set[Run]()
    for start in range(0, len(text), _CHUNK):
        held |= known.intersection(runs_of(text[start : start + _CHUNK + 1000]))
    for secret in secrets:
        needed = len(secret.runs) * (share if len(secret.runs) >= _FEWEST_RUNS else 1)
        if len(secret.runs & held) >= needed:
            return secret.name
    return ""


def _bare_code(source: str) -> str:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return ""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def _texts(data: bytes, depth: int) -> Iterator[str]:
    """What can be read in a file: as it is, and inside it if it is a zip, gzipped or a PDF."""
    yield decode(data) or data.decode("ascii", "replace").replace("\ufffd", " ")
    with suppress(Exception):  # damage takes many forms, and what does not open shows nothing
        if data.startswith(b"%PDF"):
            import pypdf

            logging.getLogger("pypdf").setLevel(logging.CRITICAL)
            yield "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
        elif depth and data.startswith(b"\x1f\x8b"):
            yield from _texts(gzip.decompress(data), depth - 1)
        elif depth and data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            for name in archive.namelist():
                yield from _texts(archive.read(name), depth - 1)
