"""How large a network, and how many steps, for each data set on each kind of machine."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from course import data as datasets
from course.data import Dataset
from course.errors import InputError
from course.language import _
from course.training.hardware import Hardware
from course.training.networks import Shape


@dataclass(frozen=True)
class Preset:
    shape: Shape
    steps: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    T: int = 100
    window: int = 64  # L, for a text file
    checks: int = 20  # how many times a run validates, and writes its checkpoint
    draws: int = 20  # of t for each held-out item; a validation check takes half as many
    most_items: int = 1000  # of the held-out split; a validation check takes half as many


_MIRROR = Preset(Shape(64, 2, attending=2, kernel=0), 800, 64, 5e-3, 0.01, checks=10)

PRESETS = {
    "mirror": {"cpu": _MIRROR, "gpu": _MIRROR},
    "digits": {
        "cpu": Preset(Shape(48, 3), 7_000, 64, 7e-3, 0.08),
        "gpu": Preset(Shape(128, 6, dropout=0.1), 20_000, 128, 2e-3, 0.2),
    },
    "grey": {
        "cpu": Preset(Shape(48, 3), 2_000, 64, 7e-3, 0.08, checks=10, draws=20),
        "gpu": Preset(Shape(128, 6, dropout=0.1), 5_000, 128, 2e-3, 0.2),
    },
    "couplets": {
        "cpu": Preset(Shape(96, 4), 5_000, 128, 5e-3, 0.5, draws=40),
        "gpu": Preset(Shape(192, 6, dropout=0.2, attending=2), 20_000, 256, 2e-3, 0.8, draws=100),
    },
    "text": {
        "cpu": Preset(Shape(96, 4), 11_000, 16, 5e-3, 0.1, most_items=200),
        "gpu": Preset(
            Shape(256, 6, dropout=0.1, attending=6, expansion=4),
            steps=6_000,
            batch_size=64,
            learning_rate=2e-3,
            weight_decay=0.1,
            T=1000,
            window=256,
            most_items=500,
        ),
        "text8": Preset(
            Shape(768, 12, attending=12, kernel=0, expansion=4),
            steps=1_000_000,
            batch_size=64,
            learning_rate=2e-4,
            weight_decay=0.03,
            T=1000,
            window=256,
            checks=400,
        ),
    },
}


def prepare(
    source: str | Path,
    hardware: Hardware,
    size: str = "auto",
    steps: int | None = None,
    batch_size: int | None = None,
    encoding: str = "",
) -> tuple[Dataset, Preset]:
    """The data and the preset for a shipped data set's name, or for a text file's path.

    `size` is `"cpu"`, `"gpu"` or, for a file, `"text8"`. With D3PM_QUICK=1 in the environment,
    every preset is cut to a few steps, for testing. `encoding` is that of a file not in Unicode.
    """
    shipped = source in datasets.NAMES
    if not shipped and not Path(source).is_file():
        raise InputError(
            _("{path} is neither a file nor one of {names}.").format(
                path=source, names=", ".join(datasets.NAMES)
            )
        )
    sizes = PRESETS[str(source) if shipped else "text"]
    if size == "auto":
        size = "gpu" if hardware.device.type == "cuda" else "cpu"
    if size not in sizes:
        raise InputError(
            _("There is no preset {name} for these data. Choose from {names}.").format(
                name=repr(size), names=", ".join(sizes)
            )
        )
    preset = sizes[size]
    if os.environ.get("D3PM_QUICK") == "1":
        preset = replace(preset, steps=4, batch_size=16, checks=2, draws=2, most_items=16)
    preset = replace(
        preset,
        steps=at_least(1, "steps", preset.steps if steps is None else steps),
        batch_size=at_least(
            1, "batch_size", preset.batch_size if batch_size is None else batch_size
        ),
    )
    if shipped:
        return datasets.load(str(source)), preset
    return datasets.read_text(source, preset.window, encoding), preset


def require_temperature(value: float) -> None:
    if not 1e-3 <= value <= 1e3:
        sentence = _("The temperature must lie between 0.001 and 1000, not {value}.")
        raise InputError(sentence.format(value=value))


def at_least(lowest: int, name: str, value: int) -> int:
    """`value`, once it is known to be a whole number that is large enough."""
    if not isinstance(value, int) or value < lowest:
        raise InputError(
            _("{name} must be a whole number, {lowest} or more, not {value}.").format(
                name=name, lowest=lowest, value=repr(value)
            )
        )
    return value
