"""A lecture as an instructor really types it."""

import pytest
from bs4 import BeautifulSoup

from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.assignment.lectures import read_slides
from d3pm_solutions.publishing.slides import lecturing
from tests.support.command import small_course

CLEAN = """<!-- slide: one, 3 min -->
## Vote 你好

- [ ] No
  - Why not.
- [x] Yes

. . .

Later

Notes: Say so.
"""


def shown(typed, folder, encoding="utf-8"):
    (folder / "deck.md").write_bytes(typed.encode(encoding))
    text, warnings = lecturing.Text("deck.md", folder, read_slides(folder / "deck.md")), []
    return lecturing.shown(text, None, warnings.append, with_notes=True), warnings


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("- ", "-\N{NO-BREAK SPACE}"),
        ("<!-- slide: one, 3 min -->", "<!--Slide one 3 minutes-->"),
        ("slide: one, ", "slide：one，"),
        ("Notes:", "**Notes:**"),
        ("Notes:", "note："),
        ("[x]", "[X]"),
        ("[ ]", "[]"),
        (". . .", "..."),
        ("Later", "Later<!-- the answer is 7 -->"),
    ],
)
def test_another_way_to_type_it_gives_the_same_slide(clean, typed, tmp_path):
    (slide,), warnings = shown(CLEAN, tmp_path)
    assert (slide.name, slide.minutes, slide.notes) == ("one", 3, "<p>Say so.</p>\n")
    assert '<li class="right">Yes' in slide.body and "<hr/>" in slide.body
    for encoding in ("utf-8-sig", "utf-16"):
        assert shown(CLEAN.replace(clean, typed), tmp_path, encoding) == ([slide], warnings)
    assert warnings == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        (r"$\alhpa_t$", r"a formula has \alhpa"),
        (r"$\frac{1}{2$", "do not pair up"),
        ("$x_1_2$", "cannot be read"),
        (r"\(x_t\)", "between dollar signs"),
        ("$$x = 1", "a $ has no partner"),
        ("![A photo](my photo.png)", "put <> around"),
        ("![A photo](<my photo.png>)", "my photo.png is not a picture"),
        ("- [x] Yes\n- No", "a vote shows its ticks"),
        ("Notes: Go on.\n\n## The next slide", "“The next slide” is in its notes"),
    ],
)
def test_a_slip_is_named_with_its_slide(typed, advice, tmp_path):
    _slides, (warning,) = shown(f"{CLEAN}\n<!-- slide: two -->\n{typed}", tmp_path)
    assert warning.startswith("deck.md, slide 2 (two): ") and advice in warning


def test_code_is_no_slip_and_a_poll_has_no_wrong_option(tmp_path):
    typed = "Type `\\(`, `$` or `![a](b c)` for \\$5.\n\n"
    typed += "```\n---\nNotes: [x]\n```\n\n- [ ] Tea\n- [ ] Rum"
    (slide,), warnings = shown(typed, tmp_path)
    assert (warnings, slide.notes) == ([], "")
    options = BeautifulSoup(slide.body, "html.parser").select(".vote > li")
    assert [(each.get_text(), each.get("class")) for each in options] == [
        ("Tea", None),
        ("Rum", None),
    ]


def test_a_file_that_is_named_after_no_notebook_is_pointed_out(tmp_path):
    (small_course(tmp_path) / "lectures").mkdir()
    for name in ("03-posterior.md", "04_elbo.md"):  # the second's notebook has been deleted
        (tmp_path / "lectures" / name).write_bytes(CLEAN.encode())
    warnings = []
    lecturing.read(Course.at(tmp_path), ["03_posterior"], "en", warnings.append)
    assert warnings == ["lectures/03-posterior.md is named after no notebook, so it is not used"]
