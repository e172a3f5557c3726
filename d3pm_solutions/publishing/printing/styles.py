"""An element's inline CSS, as the arguments of Typst's boxes, cells and text."""

import re

from bs4 import Tag

Style = dict[str, str]

_POINTS_A_PIXEL = 0.6  # so that the widest widget fits the page
_LENGTH = re.compile(r"(\d*\.?\d+)(px|em|%)")
_COLOUR = re.compile(r"rgba?\((\d+), ?(\d+), ?(\d+)(?:, ?([\d.]+))?\)|(#[0-9a-fA-F]{6})\b")
_SIDES = ("left", "top")


def of(tag: Tag) -> Style:
    declarations = (each.partition(":") for each in str(tag.get("style", "")).split(";"))
    return {name.strip(): value.strip() for name, _colon, value in declarations if value}


def length(css: str) -> str:
    """The first one in it. Empty if there is none."""
    if not (found := _LENGTH.search(css)):
        return ""
    return f"{float(found[1]) * _POINTS_A_PIXEL:.2f}pt" if found[2] == "px" else found[0]


def lettered(style: Style, inside: str) -> str:
    arguments = _named(
        size=length(style.get("font-size", "")).replace("%", " * 0.01em"),
        font="fixed-width" * (style.get("font-family") == "monospace"),
        weight='"bold"' * (style.get("font-weight") in ("600", "700", "bold")),
        fill="luma(110)" * ("opacity" in style),
    )
    return f"#text({arguments})[{inside}];" if arguments else inside


def boxed(style: Style, inside: str, is_block: bool) -> str:
    """A `<div>` or a `<span>`."""
    inside, fill = lettered(style, inside), _colour(style.get("background", ""))
    width, height = (length(style.get(name, "")) for name in ("width", "height"))
    if style.get("text-align") == "center":
        inside = f"#align(center)[{inside}]"
    size = _named(width=width, height=height, fill=fill)
    before = f"#h({gap});" if (gap := length(style.get("margin-left", ""))) else ""
    if "float" in style and not is_block:  # a pixel
        return f"#box({size});"
    if style.get("display") == "inline-block" or "float" in style:
        if is_block:
            return f"#beside({size})[{inside}];"
        return f"{before}#box({size}{', ' * bool(size)}outset: (y: 0.2em))[{inside}];"
    if is_block:
        above = length(style.get("margin-top", "")) or "4pt"
        if fill:  # a bar, or its track
            bar = _named(width=width or "100%", height=height, fill=fill)
            return f"#block(above: {above}, below: 4pt, {bar}, align(left)[{inside}]);"
        if width and height:  # a picture, whose rows of pixels must touch
            inside = f"#set par(leading: 0pt);{inside}"
        return f"#block(above: {above}, below: 4pt, {size})[{inside}];"
    return f"#highlight(fill: {fill})[{inside}];" if fill else inside


def cell(style: Style, inside: str) -> str:
    width, height = (length(style.get(name, "")) for name in ("width", "height"))
    width = width or length(style.get("min-width", ""))
    side = style.get("text-align", "")
    level = "bottom" if style.get("vertical-align") == "bottom" else "horizon"
    edges = {side: style.get(f"border-{side}", "") for side in _SIDES}
    strokes = _named(
        **{s: f"{length(css)} + {_colour(css)}" for s, css in edges.items() if _colour(css)}
    )
    arguments = _named(
        fill=_colour(style.get("background", "")),
        align=f"{side} + {level}" * (side in ("left", "center", "right")),
        stroke=f"({strokes})" * bool(strokes),
    )
    inside = lettered(style, inside)
    if width:
        inside = f"#block({_named(width=width, height=height)})[{inside}]"
    return f"table.cell({arguments})[{inside}]"


def _colour(css: str) -> str:
    """As it looks on white paper. Empty if there is none."""
    if not (found := _COLOUR.search(css)):
        return ""
    if found[5]:
        return f'rgb("{found[5]}")'
    share = min(float(found[4] or 1), 1)
    channels = (round(255 - share * (255 - min(int(each), 255))) for each in found.groups()[:3])
    return f"rgb({', '.join(map(str, channels))})"


def _named(**arguments: str) -> str:
    return ", ".join(f"{name}: {value}" for name, value in arguments.items() if value)
