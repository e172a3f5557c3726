"""What the training notebook shows. The rest of `course.training` never imports this."""

from course.training.displays.live import hardware, replay, train
from course.training.displays.results import bound, terms
from course.training.displays.sequences import infillings, samples, step_counts, trajectory

__all__ = [
    "bound",
    "hardware",
    "infillings",
    "replay",
    "samples",
    "step_counts",
    "terms",
    "train",
    "trajectory",
]
