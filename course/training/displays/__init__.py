"""What the training notebook shows. The rest of `course.training` never imports this."""

from course.training.displays.live import hardware, replay, train, usable_device
from course.training.displays.rates import rates_ready
from course.training.displays.results import bound, bound_plot, terms
from course.training.displays.sequences import infillings, samples, step_counts, trajectory

__all__ = [
    "bound",
    "bound_plot",
    "hardware",
    "infillings",
    "rates_ready",
    "replay",
    "samples",
    "step_counts",
    "terms",
    "train",
    "trajectory",
    "usable_device",
]
