"""Python environments that hold only some distributions, linked in from this one."""

import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

KIT_NEEDS = ["numpy", "matplotlib", "ipywidgets", "torch", "tqdm", "ipykernel"]


def closure(requirements):
    """The installed distributions that these requirements need, directly or not."""
    found, seen, waiting = {}, set(), [Requirement(each) for each in requirements]
    while waiting:
        wanted = waiting.pop()
        distribution = metadata.distribution(wanted.name)
        found[distribution.name] = distribution
        for extra in {"", *wanted.extras} - {e for n, e in seen if n == distribution.name}:
            seen.add((distribution.name, extra))
            needs = map(Requirement, distribution.requires or [])
            waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return list(found.values())


def make_environment(folder, linked, installed=()):
    """Its Python. pip downloads `installed` alone, and those stand in for any that are linked."""
    if sys.platform == "win32":
        pytest.skip("links to folders need privileges on Windows")
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    if installed:
        pip_install(python, "--no-deps", *installed)
    else:  # Jupyter keeps its kernels, templates and extensions outside site-packages
        for part in ("share", "etc"):
            (folder / part).symlink_to(Path(sys.prefix, part))
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    own = {canonicalize_name(each.name) for each in metadata.distributions(path=[str(site)])}
    for distribution in (d for d in closure(linked) if canonicalize_name(d.name) not in own):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(distribution.locate_file(top))
    return python


def pip_install(python, *arguments):
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *arguments)


def run(*command, cwd=None, exits=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == exits, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
