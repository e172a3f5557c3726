"""The kit: everything that a notebook of the unit imports. It holds no answer."""

from course.checking.notebook import check, hint, progress, solved, use_marks
from course.language import use_language

__all__ = ["check", "hint", "progress", "solved", "use_language", "use_marks"]
