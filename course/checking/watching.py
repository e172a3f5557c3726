"""Observes what an answer does while it runs: whom it calls, and how large its tensors get."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


@contextmanager
def calls_within(namespace: dict[str, Any], called: set[str]) -> Iterator[None]:
    """Adds to `called` the name of each of the namespace's functions that this thread calls."""

    def note(frame: FrameType, event: str, _arg: Any) -> None:
        name = frame.f_code.co_name
        if event == "call" and frame.f_globals is namespace and name in namespace:
            called.add(name)

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)


@contextmanager
def tensor_sizes(sizes: set[int]) -> Iterator[None]:
    """Adds to `sizes` the number of stored elements of each tensor that this thread makes."""
    import torch

    class Measure(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            result = func(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and result.layout == torch.strided:
                sizes.add(result.untyped_storage().nbytes() // result.element_size())
            return result

    with Measure():
        yield
