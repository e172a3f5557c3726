"""nbgrader reads this file when it runs in this folder."""

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "d3pm"
