"""Refusing arguments that would give a wrong number, or an error far from its cause."""

from numbers import Integral

import torch
from torch import Tensor

from course.errors import InputError

INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


def require_count(name: str, value: object, most: int | None = None) -> None:
    """`value` is a whole number in 1..most."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < 1 or (most is not None and value > most):  # type: ignore[operator]
        allowed = "of at least 1" if most is None else f"in 1..{most}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def require_betas(betas: Tensor) -> None:
    """`betas` is a non-empty vector of probabilities."""
    if not isinstance(betas, Tensor) or betas.ndim != 1 or len(betas) == 0:
        raise InputError(f"betas must be a non-empty 1-D tensor, not {_describe(betas)}.")
    if not betas.is_floating_point():
        raise InputError(f"betas must hold floats, not {betas.dtype}.")
    if not betas.is_meta:
        for i, beta in enumerate(betas.tolist()):
            if not 0 <= beta <= 1:
                raise InputError(f"betas must lie in [0, 1], but betas[{i}] is {beta}.")


def tokens(name: str, x: Tensor, states: int, like: Tensor | None = None) -> Tensor:
    """`x` as int64, once it is known to be (B, L) tokens in 0..states−1, shaped as `like` is."""
    if not isinstance(x, Tensor) or x.ndim != 2 or (like is not None and x.shape != like.shape):
        shape = "(B, L)" if like is None else f"(B, L) = {tuple(like.shape)}"
        raise InputError(f"{name} must be a tensor of shape {shape}, not {_describe(x)}.")
    _require_device(name, x, x if like is None else like)
    return _integers(name, x, 0, states - 1)


def times(name: str, t: Tensor, first: int, last: int, x: Tensor) -> Tensor:
    """`t` as int64, once it is known to hold one time in first..last for each row of `x`."""
    if not isinstance(t, Tensor) or t.shape != x.shape[:1]:
        raise InputError(
            f"{name} must be a tensor of shape (B,) = ({len(x)},), not {_describe(t)}."
        )
    _require_device(name, t, x)
    return _integers(name, t, first, last)


def require_earlier(s: Tensor, t: Tensor) -> None:
    """Every jump goes back in time."""
    if s.is_cpu and (s >= t).any():
        row = int((s >= t).nonzero()[0])
        raise InputError(
            f"s must be less than t, but s[{row}] is {s[row]} and t[{row}] is {t[row]}."
        )


def logits(value: Tensor, x: Tensor, K: int) -> Tensor:
    """`value` in float32 or wider, once it is known to hold K scores for each token of `x`."""
    if not isinstance(value, Tensor) or value.shape != (*x.shape, K):
        raise InputError(
            f"logits must be a tensor of shape (B, L, K) = {(*x.shape, K)}, not {_describe(value)}."
        )
    if not value.is_floating_point():
        raise InputError(f"logits must hold floats, not {value.dtype}.")
    _require_device("logits", value, x)
    return value.to(torch.promote_types(value.dtype, torch.float32))


def _integers(name: str, values: Tensor, first: int, last: int) -> Tensor:
    if values.dtype not in INTEGERS:
        raise InputError(f"{name} must hold integers, not {values.dtype}.")
    # Reading a value from an accelerator would stall it at every training step.
    if values.is_cpu and values.numel():
        for value in map(int, values.aminmax()):
            if not first <= value <= last:
                raise InputError(f"{name} must lie in {first}..{last}, but it holds {value}.")
    return values.long()


def _require_device(name: str, value: Tensor, x: Tensor) -> None:
    if value.device != x.device:
        raise InputError(f"{name} is on {value.device}, but the tokens are on {x.device}.")


def _describe(value: object) -> str:
    if isinstance(value, Tensor):
        return f"one of shape {tuple(value.shape)}"
    return f"a value of type {type(value).__name__}"
