"""Which device to train on, in which precision, and what to say when its memory runs out."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch

from course.errors import InputError
from course.language import _

_OUT_OF_MEMORY = re.compile(
    "out of memory|can't allocate memory|not enough memory|bad_alloc|Invalid buffer size"
)


@dataclass(frozen=True)
class Hardware:
    """A device, and the precision of the network's products. Weights and losses stay float32."""

    device: torch.device
    precision: torch.dtype = torch.float32

    def __str__(self) -> str:
        name = self.device.type.upper()
        if self.device.type == "cuda":
            name += f" ({torch.cuda.get_device_name(self.device)})"
        return f"{name}, {str(self.precision).removeprefix('torch.')}"

    def autocast(self) -> AbstractContextManager[Any]:
        if self.precision == torch.float32:
            return nullcontext()
        return torch.autocast(self.device.type, self.precision)

    def generator(self, seed: int) -> torch.Generator:
        return torch.Generator(self.device).manual_seed(seed)


CPU = Hardware(torch.device("cpu"))


def choose_hardware(name: str = "auto") -> Hardware:
    """`"cpu"`, `"mps"`, `"cuda"` or `"cuda:N"`; or, for `"auto"`, the fastest that is there."""
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    found = [f"cuda:{i}" for i in range(cards)]
    found += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    wanted = {"auto": found[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in found:
        raise InputError(
            _("The device {name} is not available. PyTorch finds only: {found}.").format(
                name=repr(name), found=", ".join(found)
            )
        )
    device = torch.device(wanted)
    if device.type != "cuda":
        return Hardware(device)
    # Not is_bf16_supported(): it says yes on a T4, which only emulates bfloat16, slowly.
    generation = torch.cuda.get_device_capability(device)[0]
    if generation >= 8:
        return Hardware(device, torch.bfloat16)
    return Hardware(device, torch.float16 if generation == 7 else torch.float32)


@contextmanager
def explaining_memory(hardware: Hardware) -> Iterator[None]:
    """Turns each backend's way of running out of memory into one line."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
            raise
        raise InputError(
            _("Out of memory on {device}. Try a smaller batch, or a smaller preset.").format(
                device=hardware.device
            )
        ) from None


def require_memory(hardware: Hardware, model: torch.nn.Module, L: int, batch_size: int) -> None:
    """Refuses a batch that cannot fit in the computer's memory.

    A GPU says when it is full. Linux and macOS promise memory that they lack, and later kill
    the process without a word.
    """
    if hardware.device.type != "cpu" or not hasattr(os, "sysconf"):
        return
    each = _saved_for_backward(model, 3, L) - _saved_for_backward(model, 2, L)
    needed, there = batch_size * each, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > there:
        raise InputError(
            _(
                "Out of memory: a batch of {batch_size} needs over {needed:.0f} GB, and this "
                "computer has {there:.0f} GB. Try a smaller batch, or a smaller preset."
            ).format(batch_size=batch_size, needed=needed / 1e9, there=there / 1e9)
        )


def _saved_for_backward(model: torch.nn.Module, B: int, L: int) -> int:
    storages = {}

    def note(tensor: torch.Tensor) -> None:
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda nothing: nothing):
        model(torch.zeros(B, L, dtype=torch.long), torch.ones(B, dtype=torch.long)).log_softmax(-1)
    return sum(storage.nbytes() for storage in storages.values())
