"""What a course directory keeps: submitted work, results, and nbgrader's gradebook."""
