"""All that the uniform chain's loss needs of the (B, L, K) logits, with its gradient by hand.

Autograd would keep, and later fill, a tensor of that size for each operation here.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable


def softmax_summary(
    logits: Tensor, x_t: Tensor, x_0: Tensor, scale: Tensor | None, boost: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """log w[x_t], log w[x_0] and Σ_j log(1 + boost·w[j]), each (B, L).

    w is softmax(logits), with entry x_t multiplied by `scale` before normalising.
    `scale` and `boost` are (B, 1).
    """
    return _Summary.apply(logits, x_t, x_0, scale, boost)


class _Summary(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, x_t: Tensor, x_0: Tensor, scale: Tensor | None, boost: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        x_t, x_0, boost = x_t[..., None], x_0[..., None], boost[..., None]
        if scale is not None:
            logits = logits.scatter_add(-1, x_t, scale.log()[..., None].expand_as(x_t))
        log_w = logits.log_softmax(-1)
        log_w_t, log_w_0 = log_w.gather(-1, x_t), log_w.gather(-1, x_0)
        w = log_w.exp_()
        total = (boost * w).log1p_().sum(-1)
        ctx.save_for_backward(w, x_t, x_0, boost)
        return log_w_t.squeeze(-1), log_w_0.squeeze(-1), total

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        w, x_t, x_0, boost = ctx.saved_tensors
        d_t, d_0, d_total = (grad[..., None] for grad in grads)
        # First with respect to log w, where d log(1 + boost·w) is w / (w + 1/boost).
        grad = w + 1 / boost
        torch.div(w, grad, out=grad).mul_(d_total)
        grad.scatter_add_(-1, x_t, d_t).scatter_add_(-1, x_0, d_0)
        # Then through log_softmax.
        return grad.addcmul_(w, -grad.sum(-1, keepdim=True)), None, None, None, None
