"""Runs the site's tools: Sphinx with MyST-NB and the theme Furo, and Pagefind for the search."""

import io
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo

from course.errors import InputError
from course.files import write
from course.language import N_
from d3pm_solutions.common.messages import _
from d3pm_solutions.publishing import tools
from d3pm_solutions.publishing.demonstrations import playback
from d3pm_solutions.publishing.site import glossary_page

_THEME = Path(__file__).with_name("theme")
_THEME_WORDS = (
    *(N_("Skip to content"), N_("Back to top"), N_("On this page")),
    *(N_("Home"), N_("Previous"), N_("Next"), N_("Search"), N_("More results")),
    *(N_("Enlarge the picture"), N_("The picture, enlarged"), N_("Close"), N_("Other languages")),
    *(N_("Show the list of pages"), N_("Show this page's sections")),
    N_("Change between light and dark"),
    N_("Sections with “{query}”: {count}"),
    N_("No section has “{query}”. Try fewer words, or look in the glossary."),
    N_("The search could not be loaded. It needs a web server, and a connection to it."),
)
_NOT_PUBLISHED = ("searchindex.js", "objects.inv", ".buildinfo")


def configure(
    source: Path, language: str, names: list[str], top: str, switch: Mapping[str, tuple[str, str]]
) -> None:
    """Makes `source` a Sphinx project of those notebooks and the glossary, in the current language.

    `top` leads from its pages to the top of the site. `switch` has each other language's name, and
    its folder from there.
    """
    shutil.copytree(_THEME, source / "_theme", ignore=shutil.ignore_patterns("__pycache__"))
    for path in (playback.SCRIPT, playback.STYLE_SHEET):
        shutil.copy(path, source / "_theme/static")
    locale = language.replace("-", "_")
    languages = [language, *switch]
    write(source / f"{glossary_page.NAME}.ipynb", glossary_page.source(names, languages))
    settings = {
        "title": _("Discrete diffusion"),
        "locale": locale,
        "names": [*names, glossary_page.NAME],
        "top": top,
        "switch": switch,
        "synonyms": glossary_page.synonyms(languages),
    }
    write(source / "_theme/settings.json", json.dumps(settings).encode())
    words, compiled = Catalog(), io.BytesIO()
    for english in _THEME_WORDS:
        words.add(english, _(english))
    write_mo(compiled, words)
    write(source / f"_theme/locale/{locale}/LC_MESSAGES/sphinx.mo", compiled.getvalue())


def generate(source: Path, out: Path) -> list[str]:
    """Writes one language's pages, and returns Sphinx's warnings."""
    built = source / "_build/html"  # MyST-NB leaves working files beside it
    folders = ("-c", source / "_theme", "-d", source / "_build/doctrees", source, built)
    warnings = _run("sphinx", "-q", "--no-color", *folders).replace(f"{source}{os.sep}", "")
    shutil.copytree(built, out, ignore=shutil.ignore_patterns(*_NOT_PUBLISHED), dirs_exist_ok=True)
    return warnings.splitlines()


def add_shared_files(site: Path, texts: Path) -> None:
    """The search index of those `texts`, and the part of MathJax that the pages use."""
    index = site / "pagefind"
    _run("pagefind", "--silent", "--site", texts, "--output-path", index)
    mathjax = tools.mathjax()
    for path in [mathjax / "tex-chtml-full.js", *mathjax.glob("output/chtml/fonts/woff-v2/*")]:
        write(site / "mathjax" / path.relative_to(mathjax), path.read_bytes())
    write(site / ".nojekyll", b"")  # or GitHub Pages would hide the folders that begin with _


def _run(tool: str, *arguments: str | Path) -> str:
    command = [sys.executable, "-P", "-X", "utf8", "-m", tool, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise InputError(f"{tool} could not build the site:\n{done.stderr.strip()}")
    return done.stderr
