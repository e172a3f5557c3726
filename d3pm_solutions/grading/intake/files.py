"""Lists the files of a folder or a zip in the same way, within limits, without changing them."""

import io
import lzma
import os
import re
import struct
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from course.errors import InputError
from course.text import codec

MB = 1024 * 1024
MAX_FILES = 50_000
MAX_FILE_BYTES = 200 * MB
MAX_ZIP_BYTES = 4096 * MB
MAX_FOLDER_DEPTH = 30
MAX_RATIO = 100  # of unpacked to packed size, for a zip that unpacks to more than one file may

_LITTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
_LITTER |= {".ipynb_checkpoints", ".virtual_documents", ".ds_store", ".git", ".venv", ".trash"}
_UTF8_NAME, _UNICODE_PATH_FIELD = 0x800, 0x7075
_UNDECODED = re.compile("[\udc80-\udcff]")
ESCAPED = re.compile("\ufffd[89A-F][0-9A-F]")  # in a name whose encoding is not known
ENCODING_CURE = "give its encoding, as in --encoding big5 (or gbk, cp1252)"
_DATE = "{:04}-{:02}-{:02} {:02}:{:02}"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


@dataclass(frozen=True)
class File:
    """`read` raises InputError, with the cause, if the file cannot be read."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    dated: str = ""  # its last change, as "2027-03-01 23:59", by the clock of whoever made it


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name was left by a tool, and is nobody's work."""
    return name.lower() in _LITTER or name.startswith(("._", ".~"))


def in_folder(folder: Path, encoding: str = "") -> list[File]:
    """Every file below `folder`. Links are listed, and refuse to be read."""
    found: list[File] = []

    def visit(directory: Path, inside: PurePosixPath) -> None:
        entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        names = _decoded([entry.name for entry in entries], encoding)
        for entry, name in zip(entries, names, strict=True):
            path = inside / name
            if is_litter(entry.name):
                continue
            if len(found) >= MAX_FILES or len(path.parts) > MAX_FOLDER_DEPTH:
                raise InputError(
                    f"{folder} holds more than {MAX_FILES:,} files, "
                    f"or folders more than {MAX_FOLDER_DEPTH} deep"
                )
            if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK):
                visit(Path(entry), path)
            else:
                stat = entry.stat(follow_symlinks=False)
                read, dated = partial(read_from_disk, Path(entry)), time.localtime(stat.st_mtime)
                found.append(File(path, stat.st_size, read, _DATE.format(*dated)))

    visit(folder, PurePosixPath())
    return found


def single(path: Path) -> File:
    """A file that the user has named, so a link to it is followed."""
    return File(PurePosixPath(path.name), 0, partial(read_from_disk, path.resolve()))


def read_from_disk(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise InputError("it is a link or a special file, which is never followed")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES // MB} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from error


def in_zip(source: Path | bytes, max_bytes: int = MAX_ZIP_BYTES, encoding: str = "") -> list[File]:
    """Every file in a zip. The limits are checked on its directory, before anything is unpacked."""
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"it is not a zip, or the zip is damaged ({error})") from error
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise InputError(f"it holds {len(members):,} files, and the limit is {MAX_FILES:,}")
    found = []
    names = _decoded(list(map(_name_of, members)), encoding)
    for member, name in zip(members, names, strict=True):
        name = name.replace("\\", "/")
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", name):
            raise InputError(f"the path {name!r} leaves the zip's folder")
        if name.endswith("/") or not path.parts or any(map(is_litter, path.parts)):
            continue
        if len(path.parts) > MAX_FOLDER_DEPTH:
            raise InputError(f"its folders are nested past the limit of {MAX_FOLDER_DEPTH}")
        if member.file_size > MAX_FILE_BYTES:
            raise InputError(
                f"{name!r} unpacks to {member.file_size // MB:,} MB, "
                f"and the limit for one file is {MAX_FILE_BYTES // MB} MB"
            )
        read = partial(_unpack, archive, member)
        found.append(File(path, member.file_size, read, _DATE.format(*member.date_time)))
    packed = source.stat().st_size if isinstance(source, Path) else len(source)
    max_bytes = min(max_bytes, max(MAX_FILE_BYTES, MAX_RATIO * packed))
    if (total := sum(file.size for file in found)) > max_bytes:
        raise InputError(
            f"it unpacks to {total // MB:,} MB, and its limit is {max_bytes // MB:,} MB"
        )
    return found


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise InputError("it is protected by a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile inflates these without a bound, so their stated size would limit nothing.
        raise InputError("it is packed by a method other than a zip's usual one, Deflate")
    try:
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"it is damaged inside the zip ({error})") from error


def _name_of(member: zipfile.ZipInfo) -> str:
    """Bytes in an encoding that the zip does not state are kept as surrogates, as `os` does."""
    if member.flag_bits & _UTF8_NAME:
        return member.orig_filename
    extra = member.extra
    while len(extra) >= 4:
        field, size = struct.unpack("<HH", extra[:4])
        if field == _UNICODE_PATH_FIELD:
            return extra[9 : 4 + size].decode("utf-8", "replace")
        extra = extra[4 + size :]
    return member.orig_filename.encode("cp437").decode("ascii", "surrogateescape")


def _decoded(names: list[str], encoding: str) -> list[str]:
    """macOS writes UTF-8 without saying so, and Windows writes its own code page.

    The names are decoded together, since a short one can be valid UTF-8 by chance. If they are in
    neither UTF-8 nor `encoding`, each odd byte becomes U+FFFD and two digits, so no file is lost.
    """
    raw = {n: n.encode("utf-8", "surrogateescape") for n in names if _UNDECODED.search(n)}
    texts = {name: quote(data, safe="/ ()").replace("%", "\ufffd") for name, data in raw.items()}
    for form in filter(None, ["utf-8", encoding and codec(encoding)]):
        with suppress(UnicodeError):
            texts = {name: data.decode(form) for name, data in raw.items()}
            break
    return [unicodedata.normalize("NFC", texts.get(name, name)) for name in names]
