"""What there is to train on: four data sets that ship with the kit, and any text file."""

from course.data.dataset import Dataset
from course.data.shipped import NAMES, load
from course.data.text_file import read_text

__all__ = ["NAMES", "Dataset", "load", "read_text"]
