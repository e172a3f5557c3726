"""Runs the caller's sampler on a language model, and keeps what the model was shown."""

import gzip
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Generator, Tensor

from course.data.shipped import FOLDER
from course.pretrained.model import LanguageModel
from course.training import fallback
from course.training.hardware import Hardware
from course.training.presets import at_least, require_temperature

Sampler = Callable[[Callable[[Tensor], Tensor], Tensor, int, int, Generator], Tensor]
Frame = list[str | None]  # a text as its tokens, with None for MASK

_FORMAT = 1
_RECORDING = FOLDER / "recorded-english.json.gz"


@dataclass(frozen=True)
class Writing:
    """For each number of steps, the text before each call of the network, and at the end."""

    model: str
    paths: dict[int, list[Frame]]
    recorded: bool = False

    def text(self, steps: int) -> str:
        return "".join("_" if piece is None else piece for piece in self.paths[steps][-1])


def write(
    model: LanguageModel,
    sampler: Sampler,
    prompt: str,
    steps: Sequence[int] = (1, 4, 16),
    temperature: float = 0.8,
    seed: int = 0,
) -> Writing:
    """Fills in the prompt's `_`, with `sampler(network, x, K, steps, generator)`."""
    require_temperature(temperature)
    tokens, paths = model.encode(prompt), {}
    # The model stays on its device, even if the sampler works only on the CPU.
    hardware, why = fallback.usable(model.hardware, partial(_try, sampler))
    if why:
        print(why)
    for count in [steps] if isinstance(steps, int) else steps:
        frames: list[Frame] = []

        def network(x: Tensor, frames: list[Frame] = frames) -> Tensor:
            frames.append(model.pieces(x[0].tolist()))
            return model(x.to(model.hardware.device)).to(x.device) / temperature

        x, generator = torch.tensor([tokens], device=hardware.device), hardware.generator(seed)
        x = sampler(network, x, model.K, at_least(1, "steps", count), generator)
        paths[count] = [*frames, model.pieces(x[0].tolist())]
    return Writing(model.name, paths)


def recorded(name: str) -> Writing:
    """One of the runs that notebook 10 shows in place of the learner's own."""
    stored = json.loads(gzip.decompress(_RECORDING.read_bytes()))["writings"][name]
    return Writing(stored["model"], {int(n): path for n, path in stored["paths"].items()}, True)


def record(writings: Mapping[str, Writing]) -> Path:
    contents = {"format": _FORMAT, "writings": {name: asdict(w) for name, w in writings.items()}}
    _RECORDING.write_bytes(gzip.compress(json.dumps(contents).encode("ascii"), mtime=0))
    return _RECORDING


def _try(sampler: Sampler, hardware: Hardware) -> None:
    x, logits = torch.full((1, 4), 2), torch.zeros(1, 4, 2, device=hardware.device)
    sampler(lambda x: logits + 0 * x[..., None], x.to(hardware.device), 2, 2, hardware.generator(0))
