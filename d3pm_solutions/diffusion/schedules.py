"""The named choices of β_1..β_T."""

import math

import torch
from torch import Tensor

from course.errors import InputError
from d3pm_solutions.diffusion.validation import require_count


def schedule(name: str, T: int) -> Tensor:
    """β_1..β_T, (T,), in float64 on the CPU, for "cosine", "linear" or "inverse"."""
    require_count("T", T)
    t = torch.arange(T + 1, dtype=torch.float64)
    if name == "inverse":
        return 1 / (T - t[1:] + 1)
    if name == "cosine":
        # Not squared, as it is for Gaussian noise: here ᾱ_t itself multiplies the signal.
        alpha_bars = torch.cos((t / T + 0.008) / 1.008 * math.pi / 2)
        alpha_bars[T] = 0  # cos(π/2) rounds to 6e-17, which would make the absorbing L_T infinite
        return 1 - alpha_bars[1:] / alpha_bars[:-1]
    if name == "linear":
        # DDPM's 1e-4 to 0.02 at T=1000, scaled so that other T add as much noise in all.
        falling = torch.linspace(20 / T, 0.1 / T, T, dtype=torch.float64)
        return falling.flip(0).clamp(max=1)
    raise InputError(f'The schedule must be "cosine", "linear" or "inverse", not {name!r}.')
