"""Draws the diagrams, and attaches each to the masters' cells that say `attachment:NAME.png`.

python scripts/draw_diagrams.py && d3pm release

A diagram serves every language, so it has only symbols and terms that all editions leave in
English. It is on white, which also reads on a dark page. The verse needs the font Noto Sans CJK.
"""

import base64
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from PIL import Image

from course import training

ROOT = Path(__file__).parents[1]
BLUE, ORANGE, GREEN, INK = "#0072B2", "#C45500", "#00805D", "#222222"
PALE = {BLUE: "#DCECF6", ORANGE: "#FBE6D0", GREEN: "#D9F0E8", INK: "#F3F3F3"}
MASKED = "#F5C878"
WIDTH = 100  # of every canvas, in its own units

Point = tuple[float, float]
DIAGRAMS: dict[str, Callable[[], "Canvas"]] = {}


def diagram(draw: Callable[[], "Canvas"]) -> Callable[[], "Canvas"]:
    DIAGRAMS[f"{draw.__name__}.png"] = draw
    return draw


class Canvas:
    """y runs downwards."""

    def __init__(self, height: float) -> None:
        self.figure = Figure(figsize=(10, 10 * height / WIDTH))
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
        self.axes.axis("off")

    def text(self, x: float, y: float, text: str, colour: str = INK, **style: Any) -> None:
        style = {"size": 14, "ha": "center", "va": "center", "math_fontfamily": "cm"} | style
        self.axes.text(x, y, text, color=colour, **style)

    def box(self, x: float, y: float, text: str, w: float, h: float, colour: str = INK) -> None:
        """Centred on (x, y). If it is as wide as it is high, it is a circle."""
        look = {"facecolor": PALE[colour], "edgecolor": colour, "linewidth": 1.3}
        rounded = FancyBboxPatch(
            (x - w / 2, y - h / 2), w, h, "round,pad=0,rounding_size=0.8", **look
        )
        self.axes.add_patch(Circle((x, y), w / 2, **look) if w == h else rounded)
        self.text(x, y, text, size=16 if text.startswith("$") else 13)

    def arrow(
        self, start: Point, end: Point, colour: str = INK, bend: float = 0, **look: Any
    ) -> None:
        look |= {"arrowstyle": "-|>", "mutation_scale": 14, "color": colour, "linewidth": 1.5}
        self.axes.add_patch(FancyArrowPatch(start, end, connectionstyle=f"arc3,rad={bend}", **look))

    def grid(
        self,
        x: float,
        y: float,
        rows: Sequence[Sequence[object]],
        fill: Callable[[int, int], str] = lambda _i, _j: "white",
        cell: Point = (4.6, 3.6),
        **style: Any,
    ) -> None:
        """From its top left corner."""
        w, h = cell
        for i, row in enumerate(rows):
            for j, entry in enumerate(row):
                look = {"facecolor": fill(i, j), "edgecolor": "#999999", "linewidth": 0.7}
                self.axes.add_patch(Rectangle((x + j * w, y + i * h), w, h, **look))
                self.text(x + (j + 0.5) * w, y + (i + 0.5) * h, str(entry), **{"size": 11} | style)

    def tokens(
        self, x: float, y: float, rows: Sequence[str], side: float = 3, **style: Any
    ) -> None:
        """An underscore is a MASK."""
        shown = [[c.replace("_", "") for c in row] for row in rows]
        self.grid(
            x,
            y,
            shown,
            lambda i, j: MASKED if rows[i][j] == "_" else "white",
            (side, side),
            **style,
        )

    def png(self) -> bytes:
        drawn, packed = io.BytesIO(), io.BytesIO()
        self.figure.savefig(drawn, format="png", dpi=140)
        few = Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
        few.save(packed, "png", optimize=True)
        return packed.getvalue()


@diagram
def samples() -> Canvas:
    """From the recorded runs: the first sequences of each, as they were drawn."""
    canvas, times = Canvas(42), (100, 80, 60, 40, 20, 0)
    digits, verse = training.recorded_gallery("digits"), training.recorded_gallery("couplets")
    colours = np.array([(255, 255, 255), (20, 20, 20), (245, 200, 120)], dtype=np.uint8)
    for column, t in enumerate(times):
        x = 2 + 16.4 * column
        canvas.text(x + 7, 2.6, f"$t = {t}$")
        for n in range(6):
            left, top = x + 7.2 * (n % 2), 5 + 7.2 * (n // 2)
            extent = (left, left + 6.8, top + 6.8, top)
            canvas.axes.imshow(colours[digits.path[t][n]].reshape(14, 14, 3), extent=extent)
            canvas.axes.add_patch(Rectangle((left, top), 6.8, 6.8, fill=False, color="0.6", lw=0.7))
        for n in range(2):
            letters = "".join((verse.vocabulary.alphabet + "_")[c] for c in verse.path[t][n])
            lines = [letters[:5], letters[5:]]
            canvas.tokens(x, 28 + 6.6 * n, lines, 2.8, size=13, family="Noto Sans CJK JP")
    return canvas


@diagram
def chain() -> Canvas:
    canvas = Canvas(27)
    places = {8: "x_0", 25: "x_1", 50: "x_{t-1}", 67: "x_t", 92: "x_T"}
    for (x, name), word in zip(
        places.items(), ["token", "to_en", "to_e_", "_o___", "_____"], strict=True
    ):
        canvas.box(x, 11, f"${name}$", 7.4, 7.4)
        canvas.tokens(x - 6.5, 22.5, [word], 2.6, family="monospace")
    for x in (37.5, 79.5):
        canvas.text(x, 11, r"$\cdots$", size=22)
    for left, now, before in ((8, "1", "0"), (50, "t", "t-1")):
        canvas.arrow((left + 3, 8.2), (left + 14, 8.2), BLUE, -0.35)
        canvas.arrow((left + 14, 13.8), (left + 3, 13.8), ORANGE, -0.35, linestyle="--")
        canvas.text(left + 8.5, 3.4, rf"$q(x_{now} \mid x_{{{before}}})$", BLUE, size=16)
        canvas.text(left + 8.5, 18.8, rf"$p_\theta(x_{{{before}}} \mid x_{now})$", ORANGE, size=16)
    for left in (25, 38, 67, 80):
        short = (left + 4.5, left + 10) if left in (25, 67) else (left + 2, left + 7.5)
        canvas.arrow((short[0], 9.6), (short[1], 9.6), BLUE)
        canvas.arrow((short[1], 12.4), (short[0], 12.4), ORANGE, linestyle="--")
    return canvas


@diagram
def state_graphs() -> Canvas:
    """The two matrices of notebook 1, for beta = 0.3."""
    canvas = Canvas(36)

    def state(x: float, y: float, name: str, stay: str, side: int, colour: str = INK) -> None:
        canvas.box(x, y, name, 7.4, 7.4, colour)
        edge = x + side * 3.2
        canvas.arrow((edge, y - 2), (edge, y + 2), INK, -side * 2.2)
        canvas.text(edge + side * 7, y, stay, size=12)

    canvas.text(3, 3, "uniform", ha="left", weight="bold")
    corners = np.array([(27.0, 9), (16, 28), (38, 28)])
    for n, (x, y) in enumerate(corners):
        state(x, y, str(n), "0.8", -1 if n == 1 else 1)
        other = corners[(n + 1) % 3]
        along = (other - (x, y)) / np.hypot(*(other - (x, y)))
        beside = np.array([-along[1], along[0]])
        start, end = (x, y) + 3.8 * along, other - 3.8 * along
        for sign, ends in ((1, (start, end)), (-1, (end, start))):
            canvas.arrow(*(tuple(point + 0.8 * sign * beside) for point in ends), BLUE)
            canvas.text(*((start + end) / 2 + 3 * sign * beside), "0.1", BLUE, size=12)

    canvas.text(55, 3, "absorbing", ha="left", weight="bold")
    state(86, 19, "MASK", "1", 1, ORANGE)
    for n, y in enumerate((11, 28)):
        state(66, y, str(n), "0.7", -1)
        canvas.arrow((69.6, y + (1.4 - 2.8 * n)), (82.4, 17.6 + 2.8 * n), BLUE)
        canvas.text(77, 12.4 + 13.8 * n, "0.3", BLUE, size=12)
    return canvas


@diagram
def column_times_row() -> Canvas:
    """The example of notebook 3: x_0 = 0 and x_2 = 2."""
    canvas = Canvas(33)
    Q_1, Q_2 = (np.round((1 - beta) * np.eye(3) + beta / 3, 3) for beta in (0.3, 0.6))
    canvas.text(11, 2.6, r"$Q_t$", size=16)
    canvas.grid(4, 5, Q_2, lambda _i, j: PALE[BLUE] if j == 2 else "white", (4.6, 3.4))
    canvas.text(15.5, 17.2, "$x_t = 2$", BLUE)
    canvas.text(37, 2.6, r"$\bar Q_{t-1}$", size=16)
    canvas.grid(30, 5, Q_1, lambda i, _j: PALE[GREEN] if i == 0 else "white", (4.6, 3.4))
    canvas.text(25.4, 6.7, "$x_0 = 0$", GREEN)
    canvas.arrow((14, 18.8), (11, 23), BLUE)
    canvas.arrow((44.2, 6.7), (41, 23), GREEN, -0.45)
    product = Q_2[:, 2] * Q_1[0]
    rows = [
        (4, Q_2[:, 2], "likelihood", BLUE),
        (30, Q_1[0], "prior", GREEN),
        (54, product.round(2), f"$\\Sigma = {product.sum():.2f}$", INK),
        (83, (product / product.sum()).round(2), "posterior", ORANGE),
    ]
    for x, values, name, colour in rows:
        canvas.grid(x, 23.5, [values], lambda _i, _j, colour=colour: PALE[colour])
        canvas.text(x + 6.9, 30, name, colour)
    for x, sign in ((24, r"$\odot$"), (49, "$=$")):
        canvas.text(x, 25.3, sign, size=20)
    canvas.arrow((69, 25.3), (82, 25.3))
    canvas.text(75.5, 22.6, f"÷ {product.sum():.2f}", size=12)
    return canvas


@diagram
def guess_and_step() -> Canvas:
    """The example of notebook 5: x_3 = 0 on the uniform chain."""
    canvas, belief = Canvas(31), np.array([0.7, 0.2, 0.1])
    routes = (0.63 * np.eye(3) + 0.37 / 3) * (0.5 * np.eye(3)[0] + 0.5 / 3)
    posteriors = routes / routes.sum(axis=1, keepdims=True)
    canvas.box(5.5, 15, "$x_t$", 7.4, 7.4)
    canvas.arrow((9.4, 15), (13.6, 15))
    canvas.box(20, 15, "denoiser\n$\\theta$", 12, 9, ORANGE)
    canvas.text(20, 4, "$t$", size=16)
    canvas.arrow((20, 5.8), (20, 10.2))
    canvas.arrow((26.3, 15), (31.6, 15), ORANGE)
    canvas.text(35, 6, r"$p_\theta(\tilde x_0 \mid x_t)$", ORANGE, size=16)
    canvas.grid(32, 9.6, belief[:, None], lambda _i, _j: PALE[ORANGE], (6, 3.6))
    canvas.text(57, 6, r"$q(x_{t-1} \mid x_t, \tilde x_0)$", BLUE, size=16)
    shown = [[f"{p:.3f}" for p in row] for row in posteriors]
    canvas.grid(48, 9.6, shown, lambda _i, _j: PALE[BLUE], (6, 3.6))
    for row in range(3):
        canvas.text(43, 11.4 + 3.6 * row, r"$\times$")
    canvas.text(57, 23, "posterior", BLUE)
    canvas.arrow((5.5, 19), (50, 21), BLUE, 0.3)
    canvas.arrow((66.6, 15), (77.4, 15))
    canvas.text(72, 12.2, r"$\Sigma$", size=18)
    canvas.text(87, 9.6, r"$p_\theta(x_{t-1} \mid x_t)$", size=16)
    canvas.grid(
        78, 13.2, [[f"{p:.3f}" for p in belief @ posteriors]], lambda *_: PALE[INK], (6, 3.6)
    )
    return canvas


@diagram
def shapes() -> Canvas:
    """The batch of notebook 6."""
    canvas, code = Canvas(29), {"family": "monospace", "size": 12}

    def caption(x: float, name: str, shape: str) -> None:
        canvas.text(x, 3, name, weight="bold", **code)
        canvas.text(x, 26, shape, **code)

    def by_sequence(i: int, _j: int) -> str:
        return PALE[(BLUE, GREEN)[i]]

    caption(6, "t", "(B,)")
    canvas.grid(2, 15, [[1, 3]], lambda _i, j: by_sequence(j, 0), (4, 4))
    caption(26, "alpha_bars[t][:, None]", "(B, 1)")
    canvas.grid(23, 13, [[0.9], [0.315]], by_sequence, (6, 4))
    canvas.arrow((11, 17), (22, 17))
    for y, colour in ((15, BLUE), (19, GREEN)):
        canvas.arrow((30, y), (43, y), colour, linestyle=":")
    canvas.text(36.5, 12.4, "broadcast", size=11)
    caption(50, "x_t", "(B, L)")
    canvas.grid(44, 13, [[2, 0, 1], [1, 1, 0]], by_sequence, (4, 4))
    canvas.text(50, 10.8, "$L = 3$")
    canvas.arrow((57, 17), (71, 17), ORANGE)
    canvas.text(64, 14.6, "denoiser", ORANGE, size=11)
    caption(81, "logits", "(B, L, K)")
    for depth in (2, 1, 0):
        canvas.grid(72 + 2.4 * depth, 13 - 2.4 * depth, [[""] * 3] * 2, by_sequence, (4, 4))
    canvas.text(93, 19.5, "$K = 3$")
    canvas.arrow((85, 21.6), (90, 16.6))
    return canvas


@diagram
def denoiser() -> Canvas:
    """The small network of notebook 7."""
    canvas, code = Canvas(28), {"family": "monospace", "size": 11}
    canvas.text(3, 3, "$x_t$", size=16)
    canvas.tokens(6, 1.4, ["A_DC_AAC_DB_"], 3.2, family="monospace")
    canvas.text(88, 3, "= MASK", size=11, ha="left")
    canvas.tokens(84.8, 1.8, ["_"], 2.4)
    canvas.arrow((11, 5), (11, 9.6))
    layers = [
        ("Embedding", "(B, L, 8)"),
        ("Flatten", "(B, 8 L)"),
        ("Linear\nReLU", "(B, 256)"),
        ("Linear", "(B, L K)"),
        ("Unflatten", "(B, L, K)"),
    ]
    for n, (name, shape) in enumerate(layers):
        x = 11 + 19.5 * n
        canvas.box(x, 13.5, name, 14, 7, INK if "latten" in name else ORANGE)
        canvas.text(x, 19, shape, **code)
        if n:
            canvas.arrow((x - 12.3, 13.5), (x - 7.2, 13.5))
    canvas.arrow((89, 20.4), (89, 23.4))
    canvas.text(89, 25.4, "logits")
    return canvas


@diagram
def attention() -> Canvas:
    """Who may look at whom, and how the channels are shared among the heads."""
    canvas, code = Canvas(32), {"family": "monospace", "size": 11}
    for x, causal in ((8, False), (35, True)):
        canvas.text(x + 8, 2.5, f"causal = {causal}", **code)
        canvas.text(x + 8, 6.2, "key $j$", size=12)
        canvas.text(x - 5, 19, "query $i$", size=12, rotation=90)
        seen = np.tri(4) if causal else np.ones((4, 4))
        entries = [["" if each else "$-\\infty$" for each in row] for row in seen]
        canvas.grid(x, 11, entries, lambda i, j, s=seen: PALE[BLUE] if s[i, j] else "white", (4, 4))
        for n in range(4):
            canvas.text(x + 2 + 4 * n, 9.3, str(n), size=11)
            canvas.text(x - 1.5, 13 + 4 * n, str(n), size=11)
    tones = (PALE[ORANGE], PALE[GREEN])
    canvas.text(66, 2.5, "(L, W)", **code)
    canvas.grid(58, 11, [[""] * 6] * 4, lambda i, j: tones[j // 3], (2.6, 4))
    canvas.arrow((75, 19), (80, 19))
    canvas.text(90, 2.5, "(heads, L, d)", **code)
    for head, x in enumerate((81.4, 91)):
        canvas.text(x + 3.9, 9, f"head {head}", size=11)
        canvas.grid(x, 11, [[""] * 3] * 4, lambda i, j, tone=tones[head]: tone, (2.6, 4))
    return canvas


@diagram
def transformer() -> Canvas:
    canvas, code, y = Canvas(40), {"family": "monospace", "size": 11}, 9

    def layer(x: float, y: float, name: str, colour: str = ORANGE, w: float = 8.6) -> None:
        canvas.box(x, y, "", w, 4.2, colour)
        canvas.text(x, y, name, **code | {"size": 10})

    def line(*points: Point) -> None:
        canvas.axes.plot(*zip(*points[:-1], strict=True), color=INK, linewidth=1.5)
        canvas.arrow(*points[-2:], shrinkA=0, shrinkB=0)

    layer(6, y, "token")
    layer(15, 18, "position", w=9.6)
    canvas.text(6, 3.5, "x  (B, L)", **code)
    line((6, 4.8), (6, 6.9))
    line((15, 15.9), (15, y + 1.5))
    for start, end in ((10.3, 13.5), (16.5, 43.5), (46.5, 70.5), (73.5, 78.2), (86.8, 89.7)):
        line((start, y), (end, y))
    for x in (15, 45, 72):
        canvas.box(x, y, "+", 3, 3)
    canvas.text(34, 6.6, "h  (B, L, W)", **code)
    layer(28, 18, "norm_1")
    layer(36.5, 26, "attention", BLUE, 10.6)
    line((28, y), (28, 15.9))
    line((28, 20.1), (28, 26), (31.2, 26))
    line((41.8, 26), (45, 26), (45, y + 1.5))
    for x, height, name in ((53, 18, "norm_2"), (53, 26, "up"), (72, 18, "down")):
        layer(x, height, name, w=8)
    layer(63.5, 26, "gelu", INK, 7)
    line((53, y), (53, 15.9))
    line((53, 20.1), (53, 23.9))
    line((57, 26), (60, 26))
    line((67, 26), (72, 26), (72, 20.1))
    line((72, 15.9), (72, y + 1.5))
    canvas.axes.add_patch(Rectangle((22, 3), 55, 29, fill=False, linestyle="--", color="0.5"))
    canvas.text(49.5, 35, "for block in net.blocks", **code)
    layer(82.5, y, "norm")
    layer(94, y, "head")
    line((94, 11.1), (94, 15))
    canvas.text(93.5, 18.4, "logits\n(B, L, K)", **code)
    return canvas


@diagram
def graphs() -> Canvas:
    """The moves of three chains on five levels."""
    canvas = Canvas(30)
    edges = {
        "uniform": [(i, j) for i in range(5) for j in range(i)],
        "walk": [(i, i + 1) for i in range(4)],
        "absorbing": [(i, 5) for i in range(5)],
    }
    for left, (name, pairs) in zip((17, 50, 83), edges.items(), strict=True):
        angles = np.radians(72 * np.arange(5) - 234)
        places = [(left + 10 * np.cos(a), 17.5 + 10 * np.sin(a)) for a in angles] + [(left, 17.5)]
        canvas.text(left, 2, name)
        for i, j in pairs:
            style = "-|>" if j == 5 else "<|-|>"
            look = {
                "mutation_scale": 12,
                "color": BLUE,
                "shrinkA": 17,
                "shrinkB": 22 if j == 5 else 17,
            }
            canvas.axes.add_patch(FancyArrowPatch(places[i], places[j], arrowstyle=style, **look))
        for level, place in enumerate(places[:5]):
            canvas.axes.add_patch(Circle(place, 2.2, facecolor=str(1 - level / 4.6), edgecolor=INK))
            canvas.text(*place, str(level), INK if level < 3 else "white", size=12)
    canvas.axes.add_patch(Circle((83, 17.5), 2.9, facecolor=MASKED, edgecolor=INK))
    canvas.text(83, 17.5, "MASK", size=9)
    return canvas


@diagram
def orders() -> Canvas:
    """Two schedules that reveal three tokens at other times, but in the same order."""
    canvas, frames = Canvas(27), ["___", "_B_", "_BC", "ABC"]
    for y, times in ((7, (0.8, 0.5, 0.2)), (18, (0.5, 0.33, 0.17))):
        canvas.arrow((4, y + 2.5), (97, y + 2.5))
        for frame, t in zip(frames, (1, *times), strict=True):
            x = 8 + 86 * (1 - t)
            canvas.tokens(x - 4.5, y - 3, [frame], 3, family="monospace")
            canvas.axes.plot([x, x], [y + 0.6, y + 3.4], color=BLUE if t < 1 else INK)
    canvas.text(8, 24, "$t = 1$")
    canvas.text(94, 24, "$t = 0$")
    return canvas


@diagram
def samplers() -> Canvas:
    """Eight MASKs in four calls, in three ways."""
    canvas = Canvas(24)
    ways = {
        "fixed count": ["________", "_B____G_", "_B_D__GH", "AB_D_FGH", "ABCDEFGH"],
        "confidence": ["________", "AB______", "ABC____H", "ABCD__GH", "ABCDEFGH"],
        "blocks": ["________", "_B_D____", "ABCD____", "ABCDE_G_", "ABCDEFGH"],
    }
    for x, (name, rows) in zip((10, 40, 70), ways.items(), strict=True):
        canvas.text(x + 12.8, 2.6, name)
        canvas.tokens(x, 5.6, rows, 3.2, family="monospace")
    canvas.axes.plot([82.8, 82.8], [5, 22.2], color=BLUE, linewidth=2.5)
    canvas.arrow((5, 6), (5, 21.6))
    return canvas


def main() -> None:
    pictures = {name: draw().png() for name, draw in DIAGRAMS.items()}
    (ROOT / "docs/samples.png").write_bytes(pictures["samples.png"])
    for path in sorted(ROOT.glob("source/*/*.ipynb")):
        nb = nbformat.read(path, 4)
        for cell in nb.cells:
            for name in pictures.keys() & re.findall(r"attachment:([\w.]+)", cell.source):
                encoded = base64.b64encode(pictures[name]).decode()
                cell.setdefault("attachments", {})[name] = {"image/png": encoded}
        nbformat.write(nb, path)


if __name__ == "__main__":
    main()
