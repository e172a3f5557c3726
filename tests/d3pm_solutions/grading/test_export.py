"""`d3pm export`, against the rules of the importers. No live LMS is involved."""

import io
import shutil
import zipfile

import nbformat
import pytest

from d3pm_solutions import material
from tests.support import lms
from tests.support.submissions import HEAD, WRITTEN, Work, rows, run, zipped
from tests.support.term import FILE, wrong

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (70),D3PM homework (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,11.00,(read only)
"One, A",101,S1,s1,X,5.00,,100
"Two, B",102,S2,s2,X,,2.00,50
"Three, C",103,S3,s3,X,3.00,6.00,60
"Four, D",104,S4,s4,X,4.00,9.00,80
"Five, E",105,S5,s5,X,1.00,EX,20
"Student, Test",999,,abc,X,,,
"""
BEFORE = {("102", "71"): "2.00", ("103", "71"): "6.00", ("104", "71"): "9.00", ("105", "71"): "EX"}
BEFORE |= {("101", "70"): "5.00", ("102", "70"): "entered since the sheet was downloaded"}


def export(instructor, sheet, *options):
    return instructor.runs("export", instructor.saves("sheet.csv", sheet), "--out", "out", *options)


@pytest.fixture
def canvas(instructor):
    doubtful = Work().write("posterior", f"{HEAD}    import absent_here")
    files = {
        f"onea_101_9001_{FILE}": Work(),
        "twob_102_9002_work.zip": zipped(wrong()),
        f"threec_103_9003_{FILE}": doubtful,
        f"fivee_105_9005_{FILE}": wrong(),
    }
    instructor.grades(files)
    return instructor


def test_canvas_gets_the_final_marks_and_loses_no_other(canvas):
    said = export(canvas, GRADEBOOK)
    changes = {("101", "71"): "11", ("102", "71"): "4"}
    assert lms.canvas_import(canvas.root / "out/marks.csv", BEFORE) == BEFORE | changes
    for line in (
        "103 Three, C: open review",
        "104 Four, D: nothing handed",
        "105 Five, E: excused",
    ):
        assert line in said
    canvas.runs("settle", "103")
    export(canvas, GRADEBOOK)
    assert lms.canvas_import(canvas.root / "out/marks.csv", BEFORE)["103", "71"] == "4"


def test_canvas_gets_feedback_of_the_kind_that_the_student_handed_in(canvas):
    export(canvas, GRADEBOOK)
    found = lms.canvas_reupload(canvas.root / "out/feedback.zip", {"9001": "101", "9002": "102"})
    notebook = nbformat.reads(found.pop("101").decode(), 4)
    nbformat.validate(notebook)
    assert "11 / 11" in notebook.cells[0].outputs[0].data["text/html"]
    assert b"4 / 11" in zipfile.ZipFile(io.BytesIO(found.pop("102"))).read("feedback.html")
    assert not found


def test_a_column_that_is_in_doubt_must_be_named(canvas):
    sheet = canvas.saves("sheet.csv", GRADEBOOK.replace("D3PM homework", "Homework"))
    assert canvas.tries("export", sheet, "--out", "out").refused("'Quiz 1', 'Homework'")
    assert not (canvas.root / "out").exists()
    canvas.runs("export", sheet, "--out", "out", "--column", "Homework")
    assert lms.canvas_import(canvas.root / "out/marks.csv", {})["101", "71"] == "11"


def test_another_maximum_is_pointed_out_and_scaled_to_on_request(canvas):
    sheet = GRADEBOOK.replace("11.00", "110.00")
    assert "NOT scaled" in export(canvas, sheet)
    export(canvas, sheet, "--scale")
    assert lms.canvas_import(canvas.root / "out/marks.csv", {})["102", "71"] == "40"


def test_the_instructors_sheet_is_never_overwritten(canvas):
    sheet = canvas.saves("marks.csv", GRADEBOOK)
    assert canvas.tries("export", sheet, "--out", sheet.parent).refused("overwritten")
    assert sheet.read_text(encoding="utf-8") == GRADEBOOK


def test_an_unmarked_written_answer_holds_a_mark_back(instructor):
    shutil.copy(material.ROOT / f"source/d3pm/{WRITTEN}.ipynb", instructor.root / "source/d3pm")
    instructor.grades({f"onea_101_9001_{WRITTEN}.ipynb": Work(WRITTEN)})
    assert "101 One, A: written answer unmarked" in export(instructor, GRADEBOOK)
    assert lms.canvas_import(instructor.root / "out/marks.csv", BEFORE) == BEFORE
    instructor.marks("101", "why_predict_x0", 4.5, WRITTEN)
    export(instructor, GRADEBOOK)
    assert lms.canvas_import(instructor.root / "out/marks.csv", {}) == {("101", "71"): "15.5"}


LANGUAGES = {
    "English": (
        ["Identifier", "Full name", "Status", "Group", "Grade", "Maximum Grade"],
        ["Grade can be changed", "Last modified (grade)", "Feedback comments"],
        ("Participant ", "Submitted for grading - 3 hours late", "."),
    ),
    "Chinese": (
        ["識別碼", "完整名稱", "狀態", "群組", "成績", "最高成績"],
        ["成績可以更改", "最後修改(成績)", "回饋評語"],
        ("參與者", "已繳交 - 過期3 小時", "."),
    ),
    "German": (
        ["ID", "Vollständiger Name", "Status", "Gruppe", "Bewertung", "Bestwertung"],
        ["Bewertung kann geändert werden", "Zuletzt geändert (Bewertung)", "Feedback"],
        ("Teilnehmer/in", "Abgegeben - 3 Stunden später", ","),
    ),
}


def worksheet(language, maximum=11):
    first, rest, (prefix, late, point) = LANGUAGES[language]
    people = [(11, "A_One", "", "Red"), (12, "B Two", late, "Blue"), (13, "C Three", "", "Red")]
    lines = [
        f'{prefix}{at},{name},{status},{group},,"{maximum}{point}00",Yes,-,"Said, earlier"'
        for at, name, status, group in [*people, (14, "D Four", "", "Green")]
    ]
    return "\n".join([",".join([*first, *rest]), *lines])


def moodle_marks(instructor, language):
    first, rest, (prefix, _late, point) = LANGUAGES[language]
    words = [first[0], *first[4:], *rest[1:]]
    return lms.moodle_import(instructor.root / "out/marks.csv", words, prefix, point)


GROUPS = ("Red_12_assignsubmission_file", "Blue_11_assignsubmission_file")


@pytest.mark.parametrize("language", LANGUAGES)
def test_moodle_gets_a_mark_and_a_page_for_each_member_of_a_group(language, instructor):
    files = {f"{GROUPS[0]}/{FILE}": Work(), f"{GROUPS[1]}/{FILE}": wrong()}
    instructor.grades(files, "--late-penalty", 10, roster=worksheet(language))
    assert "14 D Four: nothing handed in" in export(instructor, worksheet(language))
    due = {"11": 11, "12": 3.6, "13": 11}
    assert moodle_marks(instructor, language) == {at: (due[at], "Said, earlier") for at in due}
    pages = lms.moodle_feedback(instructor.root / "out/feedback.zip")
    assert pages.keys() == due.keys()
    assert all(f">{due[at]} / 11</p>" in pages[at] for at in due)


def test_groups_are_placed_by_the_sheet_where_no_roster_was_given(instructor):
    instructor.grades({f"{GROUPS[0]}/{FILE}": Work(), f"{GROUPS[1]}/{FILE}": wrong()})
    said = export(instructor, worksheet("English", maximum=10))
    assert "11 A_One: 11 is above the sheet's maximum" in said
    assert moodle_marks(instructor, "English") == {"12": (4, "Said, earlier")}


def test_a_worksheet_with_other_peoples_names_on_the_ids_gets_no_mark(instructor):
    instructor.grades({f"B Two_11_assignsubmission_file/{FILE}": Work()})
    export(instructor, worksheet("English"))
    assert moodle_marks(instructor, "English") == {}


def test_lateness_that_only_the_sheet_shows_holds_a_mark_back(instructor):
    instructor.grades({f"B Two_12_assignsubmission_file/{FILE}": Work()}, "--late-penalty", 10)
    export(instructor, worksheet("English"))
    assert moodle_marks(instructor, "English") == {}


def test_a_canvas_group_may_hand_in_again_through_another_member(instructor):
    roster = "id,name,group\n101,A One,Red\n102,B Two,Red\n"
    instructor.grades({f"red_101_9001_{FILE}": wrong()}, roster=roster)
    instructor.grades({f"red_102_9002_{FILE}": Work()})
    export(instructor, GRADEBOOK)
    marks = lms.canvas_import(instructor.root / "out/marks.csv", {})
    assert marks == {("101", "71"): "11", ("102", "71"): "11"}
    assert list(lms.canvas_reupload(instructor.root / "out/feedback.zip", {"9002": "102"})) == [
        "102"
    ]


def test_nbgraders_own_export_spares_our_table_and_gives_no_false_zero(instructor):
    roster = 'id,name\ns1,"=Lee, Ann"\ns2,Bo\n'
    instructor.grades({f"s1/{FILE}": wrong(), f"s2/{FILE}": Work().data[:500]}, roster=roster)
    table = instructor.reads("grades.csv")
    run("nbgrader", "export", cwd=instructor.root)
    assert instructor.reads("grades.csv") == table
    exported = rows(instructor.root / "export.csv")
    assert {student: row["score"] for student, row in exported.items()} == {"s1": "4.0", "s2": ""}
    assert exported["s1"]["last_name"].startswith("'=Lee")
