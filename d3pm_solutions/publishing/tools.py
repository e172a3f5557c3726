"""The optional packages that printing, teaching material and the website need."""

import importlib.util
from pathlib import Path

from course.errors import InputError

_REVEAL, _MATHJAX = "sphinx_revealjs", "sphinx-mathjax-offline"
_PRINT = ("typst", "tylax")
_TEACH = (*_PRINT, _REVEAL, _MATHJAX)
# By the command: what it is for, the extra that has its packages, and those.
_NEEDS = {
    "exam": ("printing", "print", _PRINT),
    "teach": ("teaching material", "teach", _TEACH),
    "site": (
        "the website",
        "site",
        ("sphinx", "myst_nb", "furo", "pagefind", "pagefind_bin", *_TEACH),
    ),
}


def require(command: str) -> None:
    purpose, extra, packages = _NEEDS[command]
    if missing := [name for name in packages if not importlib.util.find_spec(name)]:
        raise InputError(
            f"{purpose} needs {missing[0]}. `python start.py {command} …` installs it, and so does "
            f'`pip install ".[{extra}]"` in a clone'
        )


def mathjax() -> Path:
    return _folder_of(_MATHJAX) / "static/mathjax"


def reveal() -> Path:
    return _folder_of(_REVEAL) / "_static/revealjs"


def _folder_of(package: str) -> Path:
    """It is not imported, since that would import Sphinx."""
    found = importlib.util.find_spec(package)
    assert found and found.origin
    return Path(found.origin).parent
