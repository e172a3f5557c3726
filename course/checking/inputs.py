"""Arguments that are not plain data, described by plain data.

A case may travel to another process, so it holds these descriptions. `build` turns each into the
real thing just before the answer is called. Only the PyTorch ones import torch.
"""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rng:
    """A `numpy.random.Generator`."""

    seed: int


@dataclass(frozen=True)
class TorchRng:
    """A `torch.Generator`."""

    seed: int


@dataclass(frozen=True)
class Tensor:
    """A tensor. With `grad`, the answer's gradient with respect to it is checked too."""

    values: np.ndarray
    grad: bool = False


@dataclass(frozen=True)
class Denoiser:
    """A stand-in network whose logits depend on each token, its left neighbour and the time.

    `token` and `neighbour` are (S, K), and `time` is (T+1, K). The first position's neighbour is
    the last. With `grad`, the answer's gradient with respect to `token` is checked too.
    """

    token: np.ndarray
    neighbour: np.ndarray
    time: np.ndarray
    grad: bool = False


class _TableNetwork:
    def __init__(self, tables: Denoiser) -> None:
        self.token = build(Tensor(tables.token, tables.grad))
        self.neighbour = build(Tensor(tables.neighbour))
        self.time = build(Tensor(tables.time))

    def __call__(self, x_t: Any, t: Any) -> Any:
        if x_t.ndim != 2 or getattr(t, "shape", None) != x_t.shape[:1] or t.is_floating_point():
            raise TypeError("denoiser(x_t, t) takes integer tensors of shapes (B, L) and (B,)")
        return self.token[x_t] + self.neighbour[x_t.roll(1, dims=1)] + self.time[t][:, None]


def build(argument: Any) -> Any:
    """A fresh copy of the argument, as the answer receives it."""
    if isinstance(argument, Rng):
        return np.random.default_rng(argument.seed)
    if isinstance(argument, Denoiser):
        return _TableNetwork(argument)
    if isinstance(argument, TorchRng | Tensor):
        import torch

        if isinstance(argument, TorchRng):
            return torch.Generator().manual_seed(argument.seed)
        return torch.tensor(argument.values, requires_grad=argument.grad)
    return copy.copy(argument)


def was_changed(argument: Any, built: Any) -> bool:
    """Whether the answer wrote into its copy of the argument."""
    if isinstance(argument, Tensor):
        return not np.array_equal(argument.values, built.detach().numpy())
    return isinstance(argument, np.ndarray | list) and not np.array_equal(argument, built)


def differentiated(argument: Any, built: Any) -> Any:
    """The tensor whose gradient is checked, or None if this argument has none."""
    if not getattr(argument, "grad", False):
        return None
    return built.token if isinstance(argument, Denoiser) else built


def numbers_in(argument: Any) -> np.ndarray | None:
    """The numbers that an argument holds, or None for a generator, a network or a word."""
    if isinstance(argument, Tensor):
        return argument.values
    return None if isinstance(argument, Rng | TorchRng | Denoiser | str) else np.asarray(argument)


def is_generator(argument: Any) -> bool:
    return isinstance(argument, Rng | TorchRng)
