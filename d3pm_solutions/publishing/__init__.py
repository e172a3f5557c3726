"""From the masters to what learners receive: editions, handouts and the kit's stored numbers."""

from traitlets.config import Config


def configure(c: Config) -> None:
    """Makes `nbgrader generate_assignment` write the same notebooks as `d3pm release`."""
    from nbgrader.converters import GenerateAssignment

    from d3pm_solutions.assignment.course_directory import machine_config
    from d3pm_solutions.publishing.student_edition import StudentEdition

    c.GenerateAssignment.preprocessors = [
        *GenerateAssignment.preprocessors.default(),
        StudentEdition,
    ]
    c.GenerateAssignment.exporter_class = "d3pm_solutions.publishing.nbgrader_generate.Generator"
    if "release_assignment" not in machine_config().ExchangeFactory:  # a hub's own exchange stays
        checked = "d3pm_solutions.publishing.nbgrader_exchange.CheckedRelease"
        c.ExchangeFactory.release_assignment = checked
    # release/ is committed, and nbgrader would otherwise skip it and leave the gradebook empty.
    c.GenerateAssignment.force = True
