"""A course that release 1.1.0 graded opens whole, and regrades to the same table."""

from tests.support.second_release import unpacked
from tests.support.submissions import rows
from tests.support.term import Instructor


def test_its_roster_settings_and_decisions_are_kept(tmp_path):
    instructor = Instructor(unpacked(tmp_path) / "course")
    before = rows(instructor.root / "grades.csv")
    assert [(row["name"], row["status"]) for row in before.values()] == [
        ("合成一", "ok"),
        ("合成二", "settled"),
    ]
    said = instructor.runs("grade")
    assert said.startswith("Graded 2.") and "Late penalty: 10%" in said
    assert rows(instructor.root / "grades.csv") == before
