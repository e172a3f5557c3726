"""Time and peak memory of the diffusion arithmetic, beside a dense baseline and the floor.

    python benchmarks/diffusion.py

Float32 on one CPU thread. A loss is corruption, forward and backward. The floor is
`F.cross_entropy`, forward and backward, on the same logits.
"""

import statistics
import timeit
from collections.abc import Callable
from itertools import accumulate

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.profiler import profile

from d3pm_solutions.diffusion import D3PM, MatrixD3PM, schedule

SHAPES = [(64, 256, 27), (16, 128, 1024), (4, 128, 8192)]
T = 1000
TURNS = 9
MATRIX_STEPS = 16  # all T matrices would not fit, and a loss reads only one for each sequence
FLOOR, DENSE = "floor: `F.cross_entropy`", "uniform loss, dense"
MATRIX = "uniform loss, `MatrixD3PM`"


def dense_loss(d: D3PM, logits: Tensor, x_0: Tensor, t: Tensor) -> Tensor:
    """The mixture's loss through K×K matrices, built for each sequence: all T would not fit."""

    def matrix(keep: Tensor) -> Tensor:
        result = torch.full((d.K, d.K), float((1 - keep) / d.K))
        result.diagonal().add_(float(keep))
        return result

    total = F.cross_entropy(logits.flatten(0, 1), x_0.flatten(), reduction="sum")
    for scores, clean, noisy, now in zip(logits, x_0, d.corrupt(x_0, t), t, strict=True):
        Qbar_prev = matrix(d.alpha_bars[now - 1])
        likelihood = matrix(1 - d.betas[now - 1]).T[noisy]
        evidence = matrix(d.alpha_bars[now]).T[noisy]
        q = F.normalize(likelihood * Qbar_prev[clean], p=1, dim=-1)
        p = likelihood * ((scores.softmax(-1) / evidence) @ Qbar_prev)
        total = total + F.kl_div(p.log(), q, reduction="sum")
    return total


def jobs(B: int, L: int, K: int) -> dict[str, Callable[[], object]]:
    """Everything that is measured at one shape, by the name of its row."""
    logits = torch.randn(B, L, K, requires_grad=True)
    x_0, t = torch.randint(K, (B, L)), torch.randint(2, T + 1, (B,))
    betas = schedule("inverse", T)
    uniform, absorbing = D3PM(K, betas, "uniform"), D3PM(K, betas, "absorbing")

    def backward(loss: Callable[[], Tensor]) -> Callable[[], object]:
        return lambda: torch.autograd.grad(loss(), logits)

    def loss(d: D3PM | MatrixD3PM, t: Tensor = t) -> Tensor:
        kl, cross_entropy = d.loss_terms(logits, x_0, d.corrupt(x_0, t), t)
        return (kl + 0.01 * cross_entropy).mean()

    def reverse(d: D3PM, now: int, earlier: int) -> Callable[[], object]:
        t, s = torch.full((B,), now), torch.full((B,), earlier)
        x_t = d.corrupt(x_0, t)
        return lambda: d.reverse_sample(logits, x_t, t, s)

    through_matrices = {}
    if K <= 1024:
        shares = schedule("inverse", MATRIX_STEPS)[:, None, None]
        general = MatrixD3PM(K, (1 - shares) * torch.eye(K) + shares / K)
        through_matrices[MATRIX] = backward(lambda: loss(general, t % MATRIX_STEPS + 1))

    return {
        FLOOR: backward(lambda: F.cross_entropy(logits.flatten(0, 1), x_0.flatten())),
        DENSE: backward(lambda: dense_loss(uniform, logits, x_0, t)),
        **through_matrices,
        "uniform loss": backward(lambda: loss(uniform)),
        "absorbing loss": backward(lambda: loss(absorbing)),
        "uniform step, 500 → 499": reverse(uniform, 500, 499),
        "absorbing step, 500 → 499": reverse(absorbing, 500, 499),
        "uniform jump, 1000 → 100": reverse(uniform, T, 100),
        "absorbing jump, 1000 → 100": reverse(absorbing, T, 100),
        "uniform jump, 1000 → 0": reverse(uniform, T, 0),
        "absorbing jump, 1000 → 0": reverse(absorbing, T, 0),
    }


def median_seconds(job: Callable[[], object], runs: int) -> float:
    return statistics.median(timeit.repeat(job, number=1, repeat=runs))


def times(work: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them alike."""
    slow = {name: job for name, job in work.items() if name in (DENSE, MATRIX)}
    quick = {name: job for name, job in work.items() if name not in slow}
    turns = [{name: median_seconds(job, 5) for name, job in quick.items()} for _ in range(TURNS)]
    seconds = {name: statistics.median(turn[name] for turn in turns) for name in quick}
    return seconds | {name: median_seconds(job, 5) for name, job in slow.items()}


def peak_bytes(job: Callable[[], object]) -> int:
    """The most that PyTorch's allocator holds at once during the job, beyond its inputs."""
    with profile(profile_memory=True) as run:
        job()
    events = [e for e in run.profiler.kineto_results.events() if e.name() == "[memory]"]
    return max(accumulate(e.nbytes() for e in sorted(events, key=lambda e: e.start_ns())))


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rows: dict[str, list[str]] = {}
    for shape in SHAPES:
        work = jobs(*shape)
        seconds = times(work)
        for name, job in work.items():
            rows.setdefault(name, []).append(
                f"{seconds[name] / seconds[FLOOR]:.2f}×, {1e3 * seconds[name]:.1f} ms, "
                f"{peak_bytes(job) / 1e6:.1f} MB"
            )
    # Printed last, and in one piece, because the profiler writes lines of its own to stderr.
    print("| B, L, K |", " | ".join(", ".join(map(str, shape)) for shape in SHAPES), "|")
    print("|---" * (len(SHAPES) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join([*cells, "too large"][: len(SHAPES)]), "|")


if __name__ == "__main__":
    main()
