"""What publishing and grading both stand on: a course, its assignments, and their masters."""

DEFAULT = "d3pm"  # the assignment that a command works on unless it is given another
