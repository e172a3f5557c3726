"""Any chain, through its transition matrices.

With belief b over the clean token, the mixture's step back from x_t is

    p(x_s | x_t) = q(x_t | x_s) · Σ_k b[k] Q̄_s[k, x_s] / Q̄_t[k, x_t],

over the candidates k that can reach x_t. The mixture has b = softmax(logits), and the joint form is
the same with b ∝ softmax(logits) · Q̄_t[:, x_t].
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Generator, Tensor

from course import matrices
from course.errors import InputError
from d3pm_solutions.diffusion import validation
from d3pm_solutions.diffusion.base import Diffusion
from d3pm_solutions.diffusion.drawing import weighted, widest_float
from d3pm_solutions.diffusion.logit_passes import surprisal

_FLOAT32_LEAST = 1e-15  # a chain with smaller chances is worked in float64: they get multiplied
_MANY_STATES = 128  # from here on, copying a matrix for each sequence costs more than a loop


class _Tables(NamedTuple):
    Qbars: Tensor  # only the K rows of the data, (T+1, K, S)
    # Transposed copies, since reading a column is several times slower than reading a row.
    into: Tensor  # of Q_1..Q_T, (T, S, S)
    reach: Tensor  # of `Qbars`, (T+1, S, K)
    prior: Tensor
    prior_terms: Tensor
    copied: Tensor  # the tokens that no noise ever writes, (S,)


class MatrixD3PM(Diffusion):
    """Discrete diffusion with the steps `Qs`, (T, S, S). The data are the first K ≤ S states.

    `prior` is p(x_T), (S,), and defaults to the mean of the first K rows of Q̄_T. Each method works
    on the device of its arguments, wherever `Qs` is.
    """

    def __init__(self, K: int, Qs: Any, prior: Any = None, form: str = "mixture") -> None:
        validation.require_count("K", K)
        Qs = _as_tensor("Qs", Qs)
        matrices.require_shape(tuple(Qs.shape), K)
        super().__init__(K, len(Qs), form, Qs.device)
        steps = matrices.stochastic("Qs", _as_array(Qs))
        Qbars, S = matrices.products(steps), Qs.shape[1]
        given = None if prior is None else _as_array(_as_tensor("prior", prior))
        prior = matrices.prior_for(Qbars[-1], K, given)
        is_written = (steps.any(axis=0) & ~np.eye(S, dtype=bool)).any(axis=0)
        copied = ~is_written & (np.arange(S) < K) & (S > K)
        L_T, rows = matrices.prior_terms(Qbars[-1], K, prior), Qbars[:, :K]
        parts = rows, steps.swapaxes(1, 2), rows.swapaxes(1, 2), prior, L_T, copied
        self._tables = _Tables(*(torch.from_numpy(each).contiguous() for each in parts))
        self._copies: dict[tuple[torch.device, torch.dtype], _Tables] = {}
        self._is_delicate = any(((x > 0) & (x < _FLOAT32_LEAST)).any() for x in (steps, Qbars))
        self._all_reach = rows[1:].min() >= _FLOAT32_LEAST
        self.Qs, self.prior = self._tables.into.mT, self._tables.prior

    def corrupt(self, x_0: Tensor, t: Tensor, generator: Generator | None = None) -> Tensor:
        """A draw of x_t from q(x_t | x_0), (B, L)."""
        x_0 = validation.tokens("x_0", x_0, self.K)
        t = validation.times("t", t, 1, self.T, x_0)
        return weighted(self._on(x_0.device).Qbars[t[:, None], x_0], generator)

    def loss_terms(
        self, logits: Tensor, x_0: Tensor, x_t: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_{t-1} (which is L_0 at t=1) and the cross-entropy of x_0, in nats, each (B, L)."""
        scores, x_t, t, _s = self._checked(logits, x_t, t, None, len(self.prior))
        x_0 = validation.tokens("x_0", x_0, self.K, like=x_t)
        tables, truth = self._on(x_t.device, scores.dtype), x_0[..., None]
        log_belief, reach = self._belief(tables, scores, x_t, t)
        mixed = _times(log_belief.exp() / reach, tables.Qbars, t - 1)
        # The posterior and the model share the factor q(x_t | x_{t-1}), which cancels in the ratio.
        own = tables.Qbars[t[:, None] - 1, x_0].div_(reach.gather(-1, truth))
        q = tables.into[t[:, None] - 1, x_t].mul_(own)
        # `mixed` is at least the true token's own share of it, which stands in where it underflows.
        least = _least(mixed.dtype)
        sound = q.where(mixed > least, 0)
        at_least = log_belief.gather(-1, truth).nan_to_num(neginf=0).squeeze(-1)
        kl = (
            own.clamp_(min=least).log_().mul_(sound).sum(-1)
            - (sound * mixed.clamp(min=least).log()).sum(-1)
            - (q.sum(-1) - sound.sum(-1)) * at_least
        )
        cross_entropy = surprisal(scores, x_0).masked_fill(tables.copied[x_t], 0)
        return kl.to(logits.dtype), cross_entropy.to(logits.dtype)

    def reverse_probs(
        self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None = None
    ) -> Tensor:
        """p(x_s | x_t), (B, L, S), for 0 ≤ s < t; s defaults to t−1."""
        return self._reverse(logits, x_t, t, s).to(logits.dtype)

    @torch.no_grad()
    def reverse_sample(
        self,
        logits: Tensor,
        x_t: Tensor,
        t: Tensor,
        s: Tensor | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        """One draw from `reverse_probs`, (B, L)."""
        return weighted(self._reverse(logits, x_t, t, s), generator)

    def _reverse(self, logits: Tensor, x_t: Tensor, t: Tensor, s: Tensor | None) -> Tensor:
        scores, x_t, t, s = self._checked(logits, x_t, t, s, len(self.prior))
        tables = self._on(x_t.device, scores.dtype)
        log_belief, reach = self._belief(tables, scores, x_t, t)
        into = tables.into[t[:, None] - 1, x_t] if s is None else _jumps(tables.into, x_t, s, t)
        probs = into * _times(log_belief.exp() / reach, tables.Qbars, t - 1 if s is None else s)
        # A state that no token can be in at time t is kept, as a prompt is on the absorbing chain.
        is_stuck = reach.isinf().all(-1, keepdim=True)
        return torch.where(is_stuck, F.one_hot(x_t, len(self.prior)), probs)

    def _belief(
        self, tables: _Tables, logits: Tensor, x_t: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """log b, and q(x_t | x_0) for each candidate, with ∞ in place of 0. Both are (B, L, K)."""
        reach = tables.reach[t[:, None], x_t]
        logits = logits.to(reach.dtype)
        if self.form == "joint":
            logits = logits + reach.log()
        if not self._all_reach:
            cannot = reach <= _least(reach.dtype)
            reach.masked_fill_(cannot, torch.inf)
            nothing = torch.where(cannot.all(-1, keepdim=True), 0, -torch.inf).to(logits.dtype)
            logits = torch.where(cannot, nothing, logits)
        return logits.log_softmax(-1), reach

    def _prior_draw(self, like: Tensor, generator: Generator | None) -> Tensor:
        return weighted(self._on(like.device).prior.expand(*like.shape, -1), generator)

    def _prior_terms(self, x_0: Tensor) -> Tensor:
        return self._on(x_0.device).prior_terms[x_0].sum(-1)

    def _on(self, device: torch.device, dtype: torch.dtype | None = None) -> _Tables:
        dtype = widest_float(device) if dtype is None or self._is_delicate else dtype
        if (device, dtype) not in self._copies:
            cast = (x.to(dtype) if x.is_floating_point() else x for x in self._tables)
            self._copies[device, dtype] = _Tables(*(x.to(device) for x in cast))
        return self._copies[device, dtype]


def _least(dtype: torch.dtype) -> float:
    """A smaller chance counts as 0, since dividing by it could overflow."""
    return 1e8 * torch.finfo(dtype).tiny


def _times(rows: Tensor, tables: Tensor, index: Tensor) -> Tensor:
    """rows[b] @ tables[index[b]] for each sequence b."""
    if rows.is_cpu and tables.shape[-1] >= _MANY_STATES and len(rows):
        return torch.stack([row @ tables[i] for row, i in zip(rows, index.tolist(), strict=True)])
    return rows @ tables[index]


def _jumps(steps: Tensor, x_t: Tensor, s: Tensor, t: Tensor) -> Tensor:
    """q(x_t | x_s) for every x_s, (B, L, S), from transposed steps. It reads the times back."""
    into = steps.new_empty(*x_t.shape, steps.shape[1])
    for earlier, now in set(zip(s.tolist(), t.tolist(), strict=True)):
        rows = (s == earlier) & (t == now)
        into[rows] = reduce(torch.matmul, steps[earlier:now].flip(0))[x_t[rows]]
    return into


def _as_tensor(name: str, value: Any) -> Tensor:
    try:
        if isinstance(value, list | tuple):
            value = np.array([_as_array(x) if isinstance(x, Tensor) else x for x in value])
        return torch.as_tensor(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be a tensor or an array of numbers.") from error


def _as_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().double().numpy()
