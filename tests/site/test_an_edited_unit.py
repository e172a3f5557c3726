"""`d3pm site` in an instructor's course, and what it does to the folder that it is given."""

import json
import shutil
import string

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from course.errors import InputError
from course.files import write
from d3pm_solutions.publishing.site import fetching, folder
from tests.support import giveaways
from tests.support.command import d3pm, small_course
from tests.support.lab import chromium
from tests.support.pages import PATIENCE_MS, answer, look, serving

MASTER = "source/d3pm/03_posterior.ipynb"
PROSE = """Office hours are on Friday.

% of tokens, with {sub}`roles` -- and "quotes".

```{include} /etc/hostname
```

![Our board](board.svg)

<p><img alt="a > b" src="board.svg"> <IMG alt='pasted' src='attachment:a%20b.svg' width=9></p>

Write `<img src="typed.png">` for a picture. <img alt="lost" src="lost.png">
"""
PRACTICE = """[certain]
question = 'What is $H^{7}$?'
options = [{text = '0', why = 'Nothing is learnt.', right = true}, {text = '1', why = 'No.'}]
"""
DEMONSTRATIONS = {
    "key": 'print("The key is", quiz_posterior())',
    "source": "import inspect\nprint(inspect.getsource(posterior))",
    "warning": "print(posterior(0, 0, np.zeros((2, 2)), np.eye(2)))",  # it would quote the line
    "own-answer": "if solved(entropy):\n    print(f'{entropy(np.ones(2) / 2):.3f}')",
    "own-quiz": 'widgets.quiz("certain")',
    "own-widget": "import ipywidgets\nipywidgets.IntSlider()",
    "own-plot": "import matplotlib.pyplot as plt\nplt.plot(posterior(2, 0, Q_2, Q_1));",
    "markup": "print('<b id=\"mine\">' + open('board.svg').read()[:4])",
}


def planted():
    """A solution, a hidden test, a line of a mark scheme and a key, from other notebooks."""
    secrets = giveaways.secrets()
    starts = ["return T * unmask", 'grade("kl"', "the same network can skip", "def quiz_elbo"]
    return [min((s for s in secrets if start in s), key=len) for start in starts]


def add(course, *cells):
    nb = nbformat.read(course / MASTER, 4)
    nb.cells[-1:-1] = cells
    nbformat.write(nb, course / MASTER)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Over an earlier site, for a Chinese course that has notebook 03 and an exam."""
    course = small_course(tmp_path_factory.mktemp("我的 course"))
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.StudentEdition.language = "zh-TW"\n')
    (course / "source/exam").mkdir()
    shutil.copy(course / MASTER, course / "source/exam/final.ipynb")
    (course / "source/d3pm/board.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (course / "source/d3pm/notes.md").write_text("# Notes")
    assert d3pm("new", "entropy", "--assignment", "exam", cwd=course).code == 0
    write(course / "quizzes/mine.toml", PRACTICE.encode())
    add(
        course,
        *nbformat.read(course / "source/exam/entropy.ipynb", 4).cells[3:5],
        new_markdown_cell(
            PROSE, id="hours", attachments={"a b.svg": {"image/svg+xml": "PHN2Zy8+"}}
        ),
        new_markdown_cell("\n\n".join(f"```\n{each}\n```" for each in planted()), id="planted"),
        *(new_code_cell(source, id=name) for name, source in DEMONSTRATIONS.items()),
    )
    earlier, site = tmp_path_factory.mktemp("earlier"), course / "public"
    for name in ("04_elbo.html", "ja/index.html"):  # the course has had these deleted since
        write(earlier / name, b"A page")
    folder.replace(site, earlier)
    (site / "CNAME").write_text("course.example")
    done = d3pm("site", "public", cwd=course)
    assert done.code == 0, done.err
    return done, site


def page(site, path="en/03_posterior.html"):
    return BeautifulSoup((site / path).read_bytes(), "html.parser")


def output(site, cell_id):
    return page(site).select_one(f":has(> #cell-{cell_id}) + * .cell_output")


@pytest.mark.slow
@pytest.mark.xdist_group("edited site")
class TestTheSite:
    def test_it_has_the_unit_alone_with_the_courses_language_on_top(self, built):
        done, site = built
        pages = {path.name for path in site.glob("*.html")}
        assert pages == {"index.html", "search.html", "glossary.html", "03_posterior.html"}
        assert not (site / "ja").exists()
        assert "Left out: exam." in done.out
        assert not list(site.rglob("*final*"))
        assert page(site, "index.html").html["lang"] == "zh-TW"
        assert (site / "CNAME").read_text() == "course.example"

    def test_new_prose_is_shown_as_jupyter_shows_it_and_in_english_until_translated(self, built):
        done, site = built
        assert "stay in English" not in done.err
        for path in ("03_posterior.html", "en/03_posterior.html"):
            text = page(site, path).article.get_text()
            assert "Office hours are on Friday." in text
            assert '% of tokens, with {sub}roles -- and "quotes".' in text
        assert (site / "en" / page(site).find(alt="Our board")["src"]).is_file()
        assert "Office hours" in (site / "notebooks/03_posterior.ipynb").read_text("utf-8")

    def test_an_instructors_exercise_has_its_hints_demonstration_quiz_and_check(self, built):
        _done, site = built
        hints = page(site).select(".d3pm-hints")[-1]
        assert "Each outcome adds" in hints.get_text()
        assert hints.find("math")
        assert output(site, "own-answer").get_text().strip() == "0.693"
        assert output(site, "own-quiz").find("mn", string="7")
        assert "use_exercises" in (site / "notebooks/03_posterior.ipynb").read_text("utf-8")
        assert "possible = q" not in page(site).get_text()

    def test_nothing_links_to_a_deleted_notebook_or_to_colab(self, built):
        _done, site = built
        assert "Notebook 4 works out" in page(site).get_text()
        for path in ("en/03_posterior.html", "en/index.html"):
            for link in (each["href"] for each in page(site, path).select("article a")):
                assert link.startswith("#") or (site / "en" / link).is_file(), link
        assert "xref" not in str(page(site))

    def test_a_demonstration_cannot_give_an_answer_away(self, built):
        done, site = built
        assert output(site, "key") is output(site, "source") is None
        assert "the cell key raises NotImplementedError" in done.err
        assert "the cell source shows a solution" in done.err
        assert output(site, "warning").get_text().strip() == "[nan nan]"
        assert len(done.err.splitlines()) == 3

    def test_an_img_tag_shows_its_picture_or_is_named(self, built):
        done, site = built
        beside = (site / "en" / page(site).find(alt="a > b")["src"]).read_text()
        assert beside.startswith("<svg")
        assert page(site).find(alt="pasted")["src"] == "data:image/svg+xml;base64,PHN2Zy8+"
        assert "03_posterior: the cell hours shows lost.png, and there is no such" in done.err
        assert '<img src="typed.png">' in page(site).get_text()

    @pytest.mark.browser
    def test_an_instructors_exercise_is_checked_in_the_page(self, built):
        _done, site = built
        with chromium() as browser, serving(site) as address:
            reader = browser.new_page()
            reader.goto(f"{address}03_posterior.html", timeout=PATIENCE_MS)
            code = "def entropy(q):\n    return -sum(p * np.{}(p) for p in q if p)"
            assert look(answer(reader, "entropy", code.format("log"))) == "passed"
            assert "bits" in answer(reader, "entropy", code.format("log2")).inner_text()

            editor = reader.locator("[data-exercise=entropy]").get_by_role("textbox")
            editor.press("Control+End")
            editor.press_sequentially(f"  # {string.punctuation} end")  # no key is the theme's
            expect(editor).to_be_focused()
            expect(editor).to_contain_text("+,-./:;")

    def test_other_outputs_need_no_kernel_and_text_stays_text(self, built):
        _done, site = built
        assert output(site, "own-plot").img["src"].startswith("data:image/")
        assert output(site, "own-widget") is None
        assert output(site, "markup").get_text().strip() == '<b id="mine"><svg'
        assert not page(site).select("script[src^=http]")

    def test_the_search_for_answers_finds_those_that_were_planted_and_no_other(self, built):
        _done, site = built
        files = {str(path): path.read_bytes() for path in site.rglob("*") if path.is_file()}
        found = {(name.rpartition(".")[2], secret) for name, secret in giveaways.leaks(files)}
        kinds = ("html", "ipynb", "pf_fragment")
        assert found >= {(kind, secret) for kind in kinds for secret in planted()}
        assert all(any(secret.strip() in each for each in planted()) for _kind, secret in found)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"www/index.html": "mine"}, "`d3pm site` did not make it"),
        ({"www": "a file"}, "`d3pm site` did not make it"),
        ({"www/.d3pm-site.json": "{"}, "is damaged"),
        ({"www/.d3pm-site.json": '{"format": 2}'}, "a later version"),
    ],
)
def test_a_folder_that_is_not_ours_is_refused_and_kept(files, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert d3pm("site", "www", cwd=tmp_path).refused(cause)
    left = {p.relative_to(tmp_path).as_posix(): p for p in tmp_path.rglob("*") if p.is_file()}
    assert {name: path.read_text() for name, path in left.items()} == files


def test_only_our_own_files_within_the_folder_are_replaced(tmp_path):
    site, new = tmp_path / "site", tmp_path / "new"
    for path in (site / "about.html", tmp_path / "outside.txt", new / "about.html"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(path.parent.name)
    (site / ".d3pm-site.json").write_text(json.dumps({"format": 1, "files": ["../outside.txt"]}))
    with pytest.raises(InputError, match="move that file away"):
        folder.replace(site, new)
    (new / "about.html").rename(new / "index.html")
    folder.replace(site, new)
    assert [path.read_text() for path in sorted(site.glob("*.html"))] == ["site", "new"]
    assert (tmp_path / "outside.txt").exists()


@pytest.mark.slow
def test_a_cell_that_kills_the_kernel_is_named_and_nothing_is_written(tmp_path):
    course = small_course(tmp_path)
    shutil.rmtree(course / "translations")
    nb = nbformat.v4.new_notebook(cells=[new_code_cell("import os; os._exit(1)", id="quit")])
    nbformat.write(nb, course / MASTER)
    assert d3pm("site", "www", cwd=course).refused("03_posterior: the cell quit kills the kernel")
    assert not (course / "www").exists()


@pytest.mark.slow
def test_without_npm_the_build_says_so_and_the_exercises_are_only_read(tmp_path, monkeypatch):
    course = small_course(tmp_path)
    shutil.rmtree(course / "translations")
    nb = nbformat.read(course / MASTER, 4)
    nb.cells = [c for c in nb.cells if c.id in ("title", "imports", "posterior", "test_posterior")]
    nbformat.write(nb, course / MASTER)
    monkeypatch.setattr(fetching, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("PATH", str(tmp_path))
    done = d3pm("site", "www", cwd=course)
    assert done.code == 0
    assert "can only be read" in done.err and "with npm, is not installed" in done.err
    read = page(course / "www", "03_posterior.html")
    assert "Answer this in the notebook." in read.get_text()
    assert 'check("posterior", posterior)' in read.get_text()
    assert read.select("[data-practice]") and not read.select("[data-answer]")
    assert not (course / "www/python").exists()


@pytest.mark.slow
def test_a_package_that_does_not_match_its_hash_is_refused(tmp_path, monkeypatch):
    pins = shutil.copytree(fetching._PINS, tmp_path / "pins")
    lock = json.loads((pins / "package-lock.json").read_bytes())
    packages = lock["packages"]
    packages["node_modules/crelt"]["integrity"] = f"sha512-{'A' * 86}=="
    (pins / "package-lock.json").write_text(json.dumps(lock))
    monkeypatch.setattr(fetching, "_PINS", pins)
    with pytest.raises(fetching.Unavailable, match=r"npm failed.*EINTEGRITY"):
        fetching.libraries()


def test_an_unknown_assignment_and_a_name_that_is_taken_are_refused(tmp_path):
    course = small_course(tmp_path)
    assert d3pm("site", "www", "--assignment", "week9", cwd=course).refused("source/week9")
    shutil.copytree(course / "source/d3pm", course / "source/copy")
    both = ["--assignment", "d3pm", "--assignment", "copy"]
    assert d3pm("site", "www", *both, cwd=course).refused("another page is called 03_posterior")
