"""Tries work on a GPU before relying on it, and goes on with the CPU if it fails only there."""

import shutil
import sys
from collections.abc import Callable

import torch

from course.language import _
from course.training.hardware import CPU, Hardware
from course.training.objective import Objective, Sampler, linear_alpha_bars

_B, _L, _K, _T = 4, 6, 3, 4  # the sizes of a trial


def usable(
    hardware: Hardware, trial: Callable[[Hardware], object] = lambda _hardware: None
) -> tuple[Hardware, str]:
    """The hardware to use, and a sentence on why, if that is the CPU in place of the one given."""
    if hardware.device.type == "cpu":
        return hardware, ""
    try:
        torch.ones(2, device=hardware.device).exp().sum().item()
    except RuntimeError as error:
        sentence = _(
            "This build of PyTorch cannot compute on your GPU, so the CPU is used. A card from "
            "before 2018 may need a build for an older CUDA. PyTorch says: {error}"
        )
        return CPU, sentence.format(error=_first_line(error))
    try:
        trial(hardware)
    except Exception as error:  # it runs a learner's code
        trial(CPU)  # if this fails too, the device is not the cause
        sentence = _(
            "Your code runs on the CPU but not on {device}, so the CPU is used. Look for a tensor "
            "that is made without `device=`, or in float64. PyTorch says: {error}"
        )
        return CPU, sentence.format(device=hardware.device.type.upper(), error=_first_line(error))
    return hardware, ""


def try_objective(objective: Objective, hardware: Hardware) -> None:
    """Computes a small batch's loss, bound and gradient, as a step of training would."""
    x_0, alpha_bars, logits = _batch(hardware)
    t = torch.arange(1, _T + 1, device=hardware.device)
    x_t = objective.corrupt(x_0, t, alpha_bars, _K, objective.chain, hardware.generator(0))
    for loss in filter(None, (objective.loss, objective.bound)):
        nats = loss(lambda x, _t: logits + 0 * x[..., None], x_0, x_t, t, alpha_bars)
        (nats + t).sum().backward()


def try_sampler(sampler: Sampler, chain: str, hardware: Hardware) -> None:
    x_0, alpha_bars, logits = _batch(hardware)
    x_T, times = x_0 + _K * (chain == "absorbing"), list(range(_T, -1, -1))
    with torch.no_grad():
        generator = hardware.generator(0)
        sampler(lambda x, _t: logits + 0 * x[..., None], x_T, _K, alpha_bars, times, generator)


def unused_card() -> str:
    """How to put an NVIDIA card to work, if there is one that PyTorch does not find."""
    if torch.cuda.is_available() or not shutil.which("nvidia-smi"):
        return ""
    if torch.version.cuda:
        return _(
            "This computer has an NVIDIA driver, but PyTorch finds no card. It needs a driver for "
            "CUDA {version}, so try updating yours."
        ).format(version=torch.version.cuda)
    return _(
        "This computer has an NVIDIA driver, but this build of PyTorch is for the CPU only. To use "
        "the card, close JupyterLab and run `{python} -m pip uninstall torch`. Then choose CUDA at "
        "pytorch.org/get-started, and run the command that it shows, with `{python} -m pip` in "
        "place of `pip3`."
    ).format(python=sys.executable)


def _batch(hardware: Hardware) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    x_0 = torch.zeros(_B, _L, dtype=torch.long, device=hardware.device)
    logits = torch.zeros(_B, _L, _K, device=hardware.device, requires_grad=True)
    return x_0, linear_alpha_bars(_T).to(hardware.device), logits


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
