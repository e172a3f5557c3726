"""All that the two losses need of the (B, L, K) logits, with the gradients written by hand.

Autograd would allocate a tensor of that size for each operation. These passes work in place.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

_FEW_TOKENS = 64  # up to here, a pass over the short rows costs more than their memory is worth


def surprisal(logits: Tensor, x_0: Tensor) -> Tensor:
    """−log softmax(logits)[x_0], (B, L): `F.cross_entropy` in less memory."""
    return _Surprisal.apply(logits, x_0[..., None]).squeeze(-1)


def softmax_summary(
    logits: Tensor, x_t: Tensor, x_0: Tensor, shift: Tensor, boost: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """log w[x_t], log w[x_0] and Σ_j log(1 + boost·w[j]), each (B, L).

    w is the softmax of the logits once `shift` is added at x_t. `shift` and `boost` are (B, 1).
    """
    columns = (value[..., None] for value in (x_t, x_0, shift.expand_as(x_t), boost))
    return tuple(value.squeeze(-1) for value in _Summary.apply(logits, *columns))


class _Surprisal(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, x_0: Tensor) -> Tensor:
        log_p = logits.log_softmax(-1)
        at_x_0 = log_p.gather(-1, x_0)
        if logits.shape[-1] <= _FEW_TOKENS:
            ctx.save_for_backward(log_p, x_0, None)
        else:  # the backward pass works `log_p` out again, which halves the memory
            ctx.save_for_backward(logits, x_0, logits.gather(-1, x_0) - at_x_0)
        return -at_x_0

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d: Tensor) -> tuple[Tensor, None]:
        scores, x_0, log_mass = ctx.saved_tensors
        p = scores.exp() if log_mass is None else (scores - log_mass).exp_()
        return p.mul_(d).scatter_add_(-1, x_0, -d), None


class _Summary(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, x_t: Tensor, x_0: Tensor, shift: Tensor, boost: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_w = logits.scatter_add(-1, x_t, shift).log_softmax(-1)
        log_w_t, log_w_0 = log_w.gather(-1, x_t), log_w.gather(-1, x_0)
        w = log_w.exp_()
        total = (w * boost).add_(1).log_().sum(-1, keepdim=True)
        ctx.save_for_backward(w, x_t, x_0, boost)
        return log_w_t, log_w_0, total

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_t: Tensor, d_0: Tensor, d_total: Tensor) -> tuple[Tensor | None, ...]:
        w, x_t, x_0, boost = ctx.saved_tensors
        # First with respect to log w, where the slope of log(1 + boost·w) is w / (w + 1/boost).
        grad = w + 1 / boost
        torch.div(w, grad, out=grad).mul_(d_total)
        grad.scatter_add_(-1, x_t, d_t).scatter_add_(-1, x_0, d_0)
        # Then through the log-softmax, which takes away w times the sum.
        grad.addcmul_(w, grad.sum(-1, keepdim=True), value=-1)
        return grad, None, None, None, None
