"""Small runs, for the tests of training."""

from dataclasses import replace

import torch

from course import data, training
from course.training.networks import Shape
from d3pm_solutions import batched

CPU = training.Hardware(torch.device("cpu"))
TINY = training.Preset(
    Shape(64, 1, dropout=0.1, attending=1), 12, 8, 5e-3, 0.1, checks=3, draws=2, most_items=16
)


def uniform_bound(denoiser, x_0, x_t, t, alpha_bars):
    return batched.hybrid_loss(denoiser(x_t, t), x_0, x_t, t, alpha_bars, 0.0)


OBJECTIVES = {
    "absorbing": training.Objective("absorbing", batched.corrupt_batch, batched.absorbing_loss),
    "uniform": training.Objective("uniform", batched.corrupt_batch, uniform_bound),
}


def tiny_run(
    folder,
    name="mirror",
    objective=OBJECTIVES["absorbing"],
    hardware=CPU,
    seed=0,
    watch=lambda report: None,
    **changes,
):
    preset = replace(TINY, **changes)
    return training.train(data.load(name), preset, objective, folder, hardware, seed, watch)


def stop_at(step):
    """A watcher that presses Ctrl-C."""

    def watch(report):
        if report.step >= step:
            raise KeyboardInterrupt

    return watch


def same_weights(one, other):
    pairs = zip(one.model.state_dict().values(), other.model.state_dict().values(), strict=True)
    return all(torch.equal(a, b) for a, b in pairs)
