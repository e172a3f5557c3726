"""Recognises the masters' solutions, hidden tests and mark schemes in a file, by their words.

A text is cut into runs of four words, so layout, punctuation and delimiters do not matter. The runs
that students are given anyway do not count, and nor do those that are only numbers.
"""

import ast
import bz2
import gzip
import html
import io
import logging
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from course.text import decode

Run = tuple[str, ...]

_WORD = re.compile(r"\w+|[^\x00-\x7f]", re.ASCII)  # a Chinese character is a word
_TAG_OR_PICTURE = re.compile(r"</?[A-Za-z][^<>\n]*>|[\w+/]{200,}")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\par\b|\\[nrt]")  # of JSON and RTF
_FEWEST_RUNS = 8  # a shorter secret is recognised only whole
_CHUNK = 2**22
_MAX_ARCHIVE_DEPTH = 4
_SEALED = (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")  # 7-Zip, RAR and Zstandard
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
    handed_out: frozenset[Run]  # by the course's notebooks, which a file may therefore repeat
    delimiters: tuple[str, ...]  # in pairs: the lines that begin and end each kind of secret

    def in_file(self, data: bytes) -> str:
        """Names a secret that a file of any kind holds. Empty if it holds none."""
        if data.startswith(_SEALED):
            return "files that cannot be checked, as it is no zip or tar"
        texts = _texts(data, _MAX_ARCHIVE_DEPTH)
        secrets = [replace(each, runs=each.runs - self.handed_out) for each in self.all]
        held = (_first_held(secrets, text, _IN_A_FILE) or self._region(text) for text in texts)
        return next(filter(None, held), "")

    def in_notebook(self, sources: Iterable[str]) -> str:
        """Names an answer that a student's notebook still holds. Empty if it holds none."""
        answers = [secret for secret in self.all if not secret.is_test]
        return _first_held(answers, "\n".join(sources), _IN_A_NOTEBOOK)

    def _region(self, text: str) -> str:
        pairs = zip(self.delimiters[::2], self.delimiters[1::2], strict=True)
        return next((f"a region marked {a}" for a, b in pairs if a in text and b in text), "")


def secrets_of(
    name: str, source: str, is_test: bool, public: tuple[set[Run], ...], delimiters: Iterable[str]
) -> Iterator[Secret]:
    """One cell's: all of it, its code without comments, each long region, and its lines apart."""
    regions = re.split(f"(?m)^.*(?:{'|'.join(map(re.escape, delimiters))}).*$", source)
    whole = "\n".join(regions)
    forms = [([whole], 1), ([_bare_code(whole)], 1), (whole.splitlines(), 3)]
    for texts, fewest in [*forms, *(([region], _FEWEST_RUNS) for region in regions[1:])]:
        telling = (run for text in texts for run in runs_of(text) if not all(map(str.isdigit, run)))
        runs = frozenset(run for run in telling if not any(run in each for each in public))
        if len(runs) >= fewest:
            yield Secret(name, runs, is_test)


def runs_of(text: str) -> Iterator[Run]:
    """The same for a text, for a page that shows it, and for JSON that holds it."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    words = _WORD.findall(html.unescape(_TAG_OR_PICTURE.sub("", text)))
    return zip(words, words[1:], words[2:], words[3:], strict=False)


def _first_held(secrets: list[Secret], text: str, share: float) -> str:
    known, held = set[Run]().union(*(secret.runs for secret in secrets)), set[Run]()
    for start in range(0, len(text), _CHUNK):
        held |= known.intersection(runs_of(text[start : start + _CHUNK + 1000]))
    for secret in (secret for secret in secrets if secret.runs):
        # Most of a hidden test may be quoted from a data file that students need.
        must_be_whole = secret.is_test or len(secret.runs) < _FEWEST_RUNS
        if len(secret.runs & held) >= len(secret.runs) * (1 if must_be_whole else share):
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
    """What can be read in a file: as it is, and inside it if it is an archive or a PDF."""
    yield decode(data) or data.decode("ascii", "replace").replace("\ufffd", " ")
    for read in _parts(data) if depth else ():
        with suppress(Exception):  # damage takes many forms, and what does not open shows nothing
            yield from _texts(read(), depth - 1)


def _parts(data: bytes) -> list[Callable[[], bytes]]:
    """A function that reads each file inside this one."""
    file = io.BytesIO(data)
    with suppress(Exception):  # as above
        if data.startswith(b"PK\x03\x04"):
            zipped = zipfile.ZipFile(file)
            return [partial(zipped.read, member) for member in zipped.infolist()]
        if data[257:262] == b"ustar":
            tar = tarfile.TarFile(fileobj=file)
            return [member.read for member in map(tar.extractfile, tar) if member]
    return [partial(read, data) for start, read in _PACKED.items() if data.startswith(start)]


def _pdf_text(data: bytes) -> bytes:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return "\n".join(page.extract_text() for page in pages).encode(errors="replace")


_PACKED: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"%PDF": _pdf_text,
}
