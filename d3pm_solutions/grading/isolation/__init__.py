"""The grader's side of the process in which a student's code runs."""
