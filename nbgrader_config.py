"""nbgrader and `d3pm` read this file when they run in this folder."""

from d3pm_solutions import grading, publishing

c = get_config()  # noqa: F821
# A hub's own id for the course is kept. To set one here, write it in place of the call.
c.CourseDirectory.course_id = grading.course_id("d3pm")

# The language of release/d3pm, which nbgrader's exchange hands out.
c.StudentEdition.language = "en"

# If this course is public on GitHub, put its address here and run `d3pm release`. Each notebook
# then gets an "Open in Colab" link, and fetches the kit from there.
c.StudentEdition.repository_url = ""

publishing.configure(c)

# `nbgrader autograde` and the formgrader grade as `d3pm grade` does. Without this line
# they use nbgrader's stock preprocessors, with no repairs and no sandbox.
grading.configure(c)
