"""Installed away from the checkout, with only its declared dependencies, the command works."""

import json
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest

from d3pm_solutions.common.material import ROOT
from tests.support import giveaways
from tests.support.environments import make_environment, pip_install, run
from tests.support.running import NOTEBOOKS, filled_in

pytestmark = pytest.mark.install

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("d3pm_course-*.whl"))


def git_url(folder):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "clone")
    clone = next((folder / "clone").iterdir())
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "Add all"]):
        run("git", *command, cwd=clone)
    return f"git+{clone.as_uri()}"


def installed(source, folder):
    python = make_environment(folder / "env", [*PROJECT["dependencies"], "hatchling"])
    pip_install(python, "--no-index", "--no-build-isolation", "--no-deps", source(folder / "dist"))
    return python


def test_a_git_url_installs_the_files_of_the_wheel(tmp_path):
    packages = next(installed(git_url, tmp_path).parents[1].glob("lib/*/site-packages"))
    files = giveaways.files_of(wheel(tmp_path / "wheel"))
    assert "d3pm_solutions/publishing/site/theme/static/site.js" in files
    for name in (name for name in files if not name.endswith("RECORD")):
        assert (packages / name).read_bytes() == files[name], name


def test_learn_check_init_and_a_site_without_its_tools(tmp_path):
    python = installed(wheel, tmp_path)
    d3pm, home = python.with_name("d3pm"), tmp_path / "home"
    home.mkdir()
    assert str(tmp_path) in run(python, "-c", "import course; print(course.__file__)", cwd=home)

    run(d3pm, "learn", "我的 work", "--no-lab", cwd=home)
    assert sorted(path.stem for path in home.glob("*/*.ipynb")) == NOTEBOOKS
    path = home / "我的 work/03_posterior.ipynb"
    blank = json.loads(run(d3pm, "check", path, "--json", cwd=home, exits=1))["exercises"]
    assert blank["posterior"]["status"] == "unattempted"
    nbformat.write(filled_in(nbformat.read(path, 4)), path)
    solved = json.loads(run(d3pm, "check", path, "--json", cwd=home))["exercises"]
    assert solved["posterior"]["points"] == solved["posterior"]["max"] == 7

    run(d3pm, "init", "class", cwd=home)
    assert (home / "class/gradebook.db").exists()
    for name in ("lectures/strips.svg", "translations/zh-TW/lectures/03_posterior.md"):
        assert (home / "class" / name).read_bytes() == (ROOT / name).read_bytes()
    for name in NOTEBOOKS:
        ours = (ROOT / f"release/d3pm/{name}.ipynb").read_bytes()
        assert (home / f"class/release/d3pm/{name}.ipynb").read_bytes() == ours

    done = subprocess.run([d3pm, "site", "www"], cwd=home, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "`python start.py site …` installs" in done.stderr
