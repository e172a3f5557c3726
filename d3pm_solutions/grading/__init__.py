"""Grading: from a download, through isolated runs of its notebooks, to records and reports."""

import os
import shutil
import sysconfig
from typing import Any

FEEDBACK_WRITER = "d3pm_solutions.grading.nbgrader_feedback.FeedbackWriter"


def configure(c: Any) -> None:
    """Called from `nbgrader_config.py`, so that plain nbgrader grades as `d3pm grade` does."""
    from d3pm_solutions.assignment.course_directory import machine_config
    from d3pm_solutions.grading.times import mend_nbgrader

    c.Autograde.exporter_class = "d3pm_solutions.grading.nbgrader_plugin.Autograder"
    c.GenerateFeedback.exporter_class = FEEDBACK_WRITER
    if "plugin_class" not in c.ExportApp and "plugin_class" not in machine_config().ExportApp:
        c.ExportApp.plugin_class = "d3pm_solutions.grading.nbgrader_export.Export"
    mend_nbgrader()
    # nbgrader runs this program to make a gradebook, and the environment may not be activated.
    if not shutil.which("alembic"):
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


def course_id(default: str) -> str:
    """The id that a hub's configuration gives the course, or else `default`."""
    from d3pm_solutions.assignment.course_directory import machine_config

    return machine_config().CourseDirectory.get("course_id") or default
