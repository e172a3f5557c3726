"""A pretrained masked language model as a denoiser. Only `load` needs `transformers`."""

from course.pretrained.model import LanguageModel, load
from course.pretrained.showing import show
from course.pretrained.writing import Writing, recorded, write

__all__ = ["LanguageModel", "Writing", "load", "recorded", "show", "write"]
