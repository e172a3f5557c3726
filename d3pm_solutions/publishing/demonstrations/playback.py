"""Turns the kit's widgets into HTML that works without a kernel.

The real widget is driven through every state, and what it draws is stored. So the page has no
formula of its own: `playback.js` only looks a picture up.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.display import HTML, display

from course.widgets.panel import STYLE, Panel, Scene
from d3pm_solutions.publishing.demonstrations.pictures import lightened
from d3pm_solutions.publishing.rendering import render

SCRIPT, STYLE_SHEET = (Path(__file__).with_suffix(suffix) for suffix in (".js", ".css"))


def replace_widgets() -> None:
    """From now on, this kernel shows a panel as its playback."""
    Panel._ipython_display_ = lambda panel: display(HTML(as_html(panel)))  # type: ignore


def as_html(panel: Panel) -> str:
    match panel.children:
        case [_heading, ipywidgets.Box(children=controls), _picture]:
            body = _controls_and_frames(panel, controls)
        case [_heading, question, *rows, feedback]:
            options = [_option(row, feedback) for row in rows]
            body = render("playback/quiz.html", question=question.value, options=options)
    return f'<div class="d3pm-panel"><style>{STYLE}</style>{panel.heading}{body}</div>'


def _option(row: Any, feedback: Any) -> tuple[str, str, str]:
    """A quiz option's letter and text, and what a click on it shows."""
    button, text = row.children
    letter = button.description
    button.click()
    return letter, text.value, feedback.value


def _controls_and_frames(panel: Panel, controls: Sequence[Any]) -> str:
    frames: dict[Scene, int] = {}
    # One control may change what a later one offers. These are all that each ever does.
    offered: list[dict[str, None]] = [{} for _control in controls]

    def states(depth: int) -> object:
        """A tree with a level for each control. Its leaves are the frames' numbers."""
        if depth == len(controls):
            return frames.setdefault(panel.scene, len(frames))
        control, branches = controls[depth], {}
        start, choices = control.value, _choices(control)
        for name, value in choices.items():
            control.value, offered[depth][name] = value, None
            branches[name] = states(depth + 1)
        control.value = start
        return {"start": next(n for n, v in choices.items() if v == start), "next": branches}

    first, tree = panel.scene.picture, states(0)
    scenes = [(lightened(picture), summary) for picture, summary in frames]
    recording = json.dumps({"states": tree, "frames": scenes}, ensure_ascii=False)
    return render(
        "playback/widget.html",
        recording=base64.b64encode(gzip.compress(recording.encode(), mtime=0)).decode(),
        controls=[(type(c).__name__, c, names) for c, names in zip(controls, offered, strict=True)],
        picture=first,
    )


def _choices(control: Any) -> dict[str, object]:
    """The control's values, each by what the page's form gives for it."""
    if isinstance(control, ipywidgets.ToggleButtons):
        return dict(control.options)
    if isinstance(control, ipywidgets.Checkbox):
        return {"": False, "on": True}
    return {str(n): n for n in range(control.min, control.max + 1, control.step)}
