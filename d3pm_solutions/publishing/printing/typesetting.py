"""Runs Typst on one of the templates beside this file."""

import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from course.errors import InputError
from course.files import write
from course.language import current_language

_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')


class Unprintable(InputError):
    """Typst refuses the content, for another reason than a missing font."""


def settings(title: str, paper: str) -> dict[str, Any]:
    """What every template's content begins with, in the current language."""
    language, _dash, region = current_language().partition("-")
    region = region if len(region) == 2 else ""
    return {"title": title, "paper": paper, "language": language, "region": region or None}


def pdf(
    template: str,
    content: dict[str, Any],
    pictures: Mapping[str, bytes] | None = None,
    tagged: bool = False,
) -> bytes:
    """The same content gives the same bytes.

    It is PDF/A, because Typst then refuses a character that no font has, and prints no empty box.
    A `tagged` one is PDF/UA as well, for screen readers, and takes much longer.
    """
    import typst

    templates = {path.name: path.read_bytes() for path in Path(__file__).parent.glob("*.typ")}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, data in {**templates, **(pictures or {})}.items():
            write(Path(folder, name), data)
        try:
            return typst.compile(
                str(Path(folder, f"{template}.typ")),
                sys_inputs={"content": json.dumps(content)},
                pdf_standards=["a-2a", "ua-1"] if tagged else ["a-2b"],
                pdf_tags=tagged,
                timestamp=0,
            )
        except typst.TypstError as error:
            if not (lacking := _NO_GLYPH.search(error.message)):
                raise Unprintable(f"a formula cannot be printed: {error.message}") from error
            raise InputError(
                f"no font on this machine has the character {lacking[1]}. For Chinese, install "
                "Noto Serif CJK TC: on Debian and Ubuntu it is in the package fonts-noto-cjk"
            ) from error
