"""What publishing and grading both stand on: a course, its assignments, and their masters."""

PART_TWO = "beyond"
DEFAULT = "d3pm"  # the assignment that a command works on unless it is given another
