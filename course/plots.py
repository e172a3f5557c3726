"""The notebooks' pictures. Each function shows one, and returns nothing.

Words in a figure are translated if `figures/labels.py` lists them. Series differ in pattern as well
as in colour, and each figure carries a description of what was drawn.
"""

from __future__ import annotations

import base64
import html
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from course import figures, tables
from course.figures import descriptions, label
from course.figures.labels import SUBJECTS
from course.language import _

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7")  # Okabe and Ito's, for the colour-blind
_LINES = ("o-", "s--", "^:", "d-.")
_HATCHES = ("", "///", "...", "xxx")
_SCREEN_DPI = 96


def matrices(named: Mapping[str, ArrayLike], mask: int | None = None) -> None:
    """Transition matrices side by side. The state `mask` is marked in those that have it."""
    _show_tables({name: tables.heat_table(np.asarray(Q), mask) for name, Q in named.items()})


def paths(named: Mapping[str, ArrayLike], mask: int | None = None) -> None:
    """Sets of paths (n, t + 1), a path to a row. A state that differs from x_0 is shaded."""
    _show_tables({name: _path_table(np.asarray(x), mask) for name, x in named.items()})


def curves(
    x: Iterable[float],
    named: Mapping[str, ArrayLike],
    xlabel: str = "",
    ylabel: str = "",
    dots: Mapping[str, ArrayLike] | None = None,
    log_x: bool = False,
) -> None:
    """A line for each series, over the same x. `dots` are measurements, to compare with those."""
    from matplotlib.ticker import MaxNLocator

    xs = np.array(list(x))
    is_crowded = len(named) + len(dots or {}) > 3  # a legend inside would then cover a line
    with figures.drawing(7 if is_crowded else 6, 3.2) as figure:
        axes = figure.subplots()
        for (name, y), colour, line in zip(named.items(), cycle(_COLOURS), cycle(_LINES)):
            style = line[1:] if dots or len(xs) > 40 else line
            axes.plot(xs, np.asarray(y), style, color=colour, label=label(name), markersize=4)
        colours = _COLOURS if len(named) > 1 else _COLOURS[1:]
        for (name, y), colour, line in zip((dots or {}).items(), cycle(colours), cycle(_LINES)):
            axes.plot(
                xs, np.asarray(y), line[0], color=colour, label=label(name), markerfacecolor="none"
            )
        axes.xaxis.set_major_locator(MaxNLocator(integer=xs.dtype.kind == "i", steps=[1, 2, 5, 10]))
        if log_x:
            axes.set_xscale("log")
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        _name_axes(axes, xlabel, ylabel)
        if is_crowded:
            axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        else:
            axes.legend(frameon=False)
        _show_figure(figure, descriptions.lines(axes))


def bars(
    named: Mapping[str, ArrayLike],
    labels: Iterable[object] | None = None,
    xlabel: str = "token",
    ylabel: str = "",
    title: str = "",
    mask: int | None = None,
) -> None:
    """Series of equal length as grouped bars. Without `labels`, the groups are the states."""
    heights = np.array([np.asarray(series) for series in named.values()])
    places, width = np.arange(heights.shape[1]), 0.84 / len(heights)
    with figures.drawing(7.6, 2.9) as figure:
        axes = figure.subplots()
        for i, (name, colour, hatch) in enumerate(zip(named, cycle(_COLOURS), cycle(_HATCHES))):
            centres = places + (i - (len(heights) - 1) / 2) * width
            style = {"color": colour, "hatch": hatch, "edgecolor": "white", "label": label(name)}
            drawn = axes.bar(centres, heights[i], width, **style)  # type: ignore[arg-type]
            axes.bar_label(
                drawn, [f"{h:.2f}" if h else "0" for h in heights[i]], fontsize=8, padding=1
            )
        names = (
            tables.state_names(len(places), mask)
            if labels is None
            else (label(str(each)) for each in labels)
        )
        axes.set_xticks(places, list(names))
        axes.margins(y=0.12)
        axes.set_title(label(title), loc="left")
        _name_axes(axes, xlabel, ylabel)
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        series = dict(zip(map(label, named), heights, strict=True))
        _show_figure(figure, descriptions.bars(axes, series))


def estimates(named: Mapping[str, tuple[float, float]], xlabel: str = "", digits: int = 3) -> None:
    """A row for each measurement, with its standard error on either side."""
    with figures.drawing(6, 0.9 + 0.4 * len(named)) as figure:
        axes = figure.subplots()
        values, errors = np.transpose(list(named.values()))
        labels = [
            f"{label(name)}:  {value:.{digits}f} ± {error:.{digits}f}"
            for name, (value, error) in named.items()
        ]
        axes.errorbar(values, range(len(named)), xerr=errors, fmt="o", color=_COLOURS[0], capsize=4)
        axes.set_yticks(range(len(named)), labels)
        axes.set_ylim(len(named) - 0.5, -0.5)
        _name_axes(axes, xlabel, "")
        _show_figure(figure, descriptions.estimates(axes))


def images(named: Mapping[str, ArrayLike], K: int, title: str = "", about: str = "") -> None:
    """Grids of tokens in a row, from dark (token 0) to light. MASK, which is K, is a cross.

    `about` is a sentence that says what they are pictures of. It goes into their description.
    """
    grids = {label(name): np.asarray(grid) for name, grid in named.items()}
    with figures.drawing(1.75 * len(grids), 2) as figure:
        row = figure.subplots(1, len(grids), squeeze=False)[0]
        for axes, (name, tokens) in zip(row, grids.items(), strict=True):
            axes.imshow(np.ma.masked_equal(tokens, K), cmap="viridis", vmin=0, vmax=K - 1)
            y, x = np.nonzero(tokens == K)
            axes.scatter(x, y, s=5, marker="x", linewidths=0.4, color="0.55")
            axes.set(xticks=[], yticks=[])
            axes.set_title(name, fontsize=10)
        row[0].set_ylabel(label(title))
        subject = _(about) if about in SUBJECTS else about
        _show_figure(figure, descriptions.grids(grids, K, label(title), subject))


def _path_table(x: np.ndarray, mask: int | None) -> str:
    narrow = "padding:2px 0;min-width:22px"
    light = f"{narrow};font-weight:400;font-size:11px"
    rows = [[tables.header("<i>t</i>", light)]]
    rows[0] += [tables.header(str(t), light) for t in range(x.shape[1])]
    for path in x.astype(int).tolist():
        rows.append([tables.cell("", narrow)])
        for state in path:
            shade = f"{tables.GREY},.08" if state == path[0] else f"{tables.ORANGE},.45"
            content = "■" if state == mask else str(state)
            rows[-1].append(tables.cell(content, f"{narrow};background:rgba({shade})"))
    return tables.table(rows) + ("■ = MASK" if np.any(x == mask) else "")


def _show_tables(named: Mapping[str, str]) -> None:
    blocks = (f"<b>{html.escape(label(name))}</b>{table}" for name, table in named.items())
    display({"text/html": tables.side_by_side(blocks), "text/plain": ", ".join(named)}, raw=True)


def _name_axes(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.set(xlabel=label(xlabel), ylabel=label(ylabel), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)


def _show_figure(figure: Figure, description: str) -> None:
    """Shows a figure at twice the screen's resolution, whatever matplotlib's backend is.

    Jupyter gives a PNG output no description, so it shows the HTML. A marker's page takes the PNG.
    """
    png, width = figures.png(figure, 2 * _SCREEN_DPI), round(figure.get_figwidth() * _SCREEN_DPI)
    bundle = {
        "text/html": figures.image(png, width, description),
        "image/png": base64.b64encode(png).decode(),
        "text/plain": description,
    }
    display(bundle, metadata={"image/png": {"width": width}}, raw=True)
