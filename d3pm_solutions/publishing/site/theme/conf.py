"""Sphinx's settings for one language. `generating.configure` writes the file that they read."""

import glob
import json
from pathlib import Path
from typing import Any

_settings = json.loads(Path(__file__).with_name("settings.json").read_bytes())

project = html_title = _settings["title"]
language = _settings["locale"]
locale_dirs = ["_theme/locale"]
include_patterns = ["index.md", *(f"{glob.escape(name)}.ipynb" for name in _settings["names"])]

extensions = ["myst_nb"]
nb_execution_mode = "off"
# The prose is Jupyter's Markdown, so MyST's own syntax must stay text.
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_disable_syntax = ["front_matter", "myst_line_comment", "myst_role", "myst_target"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
smartquotes = False
suppress_warnings = ["myst.header", "misc.highlighting_failure"]

mathjax_path = f"../{_settings['top']}mathjax/tex-chtml-full.js"
mathjax3_config = {"options": {"enableMenu": False}}  # the menu can load parts that are not there

html_theme = "furo"
html_theme_options: dict[str, object] = {
    "top_of_page_buttons": [],
    "enable_search_shortcuts": False,  # or a "/" in an editor would jump to the search box
}
html_context = {"d3pm": _settings}
html_sidebars = {
    "**": [
        f"sidebar/{part}.html"
        for part in ("brand", "languages", "search", "scroll-start", "navigation", "scroll-end")
    ]
}
pygments_dark_style = "github-dark"
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["playback.css", "site.css", "answering.css"]
html_js_files = ["playback.js", "site.js", "answering.js"]
html_copy_source = html_use_index = html_show_copyright = html_scaled_image_link = False
html_search_language = "en"  # Sphinx's own index is not used, and its Chinese one fails


def setup(app: Any) -> None:
    """Gives every page the settings of `answering.js`, and MathJax if it has practice questions."""
    answering = json.loads(Path(__file__).with_name("answering.json").read_bytes())
    body = json.dumps({**answering, "top": _settings["top"]}, ensure_ascii=False)
    app.add_js_file(
        None, body=body.replace("<", r"\u003c"), type="application/json", id="d3pm-settings"
    )

    def note_formulas(_app: Any, _name: str, _template: str, context: Any, _tree: Any) -> None:
        if "data-practice" in context.get("body", ""):
            context["has_maths_elements"] = True

    app.connect("html-page-context", note_formulas, priority=400)  # before MathJax's own
