"""The command line of a sandbox that shows Python, its libraries and the kit, and nothing else."""

import importlib.util
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import course
from d3pm_solutions import material
from d3pm_solutions.grading import inside
from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.isolation.limits import Limits

WORK = "/tmp/work"
KIT = Path(course.__file__).resolve().parent
INSIDE = Path(inside.__file__).resolve().parent
SOLUTIONS = INSIDE.parent.parent

_SYSTEM = "/usr /bin /lib /lib32 /lib64 /nix/store /etc/ld.so.cache /etc/alternatives /etc/fonts"


def command(limits: Limits, private: Sequence[Path] = ()) -> list[str]:
    """Put the program after it. `private` folders are hidden even if they lie among libraries."""
    size = _if_known("--size", str(limits.disk_mb * MB))
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev", *size, "--tmpfs", "/dev/shm"]
    options += [*size, "--tmpfs", WORK, "--chdir", WORK]
    # In a namespace of its own, code could mount itself a disk with no limit.
    options += _if_known("--disable-userns")
    shown = _libraries()
    hidden = {SOLUTIONS, material.ROOT, *private, *(path / SOLUTIONS.name for path in shown)}
    masks = sorted({alias for path in hidden for alias in _aliases(path.resolve(), shown)})
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in (*shown, KIT, INSIDE)}
    mounts |= {
        path: ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
        for path in masks
    }
    # Outer ones first, so that an environment inside a hidden checkout shows through again.
    for path in sorted(mounts, key=lambda path: len(path.parts)):
        options += mounts[path]
    for path in (*filter(Path.is_dir, masks), Path("/dev"), Path("/")):
        options += ["--remount-ro", str(path)]
    return options


@cache
def why_unavailable() -> str:
    """Empty where bubblewrap works."""
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    trial = [*command(Limits()), sys.executable, "-c", "import numpy"]
    run = subprocess.run(
        trial, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    cause = "".join(run.stderr.strip().splitlines()[-1:])
    return f"bubblewrap does not work here ({cause})" if run.returncode else ""


def library_folders() -> list[Path]:
    """Where this Python finds its packages. Its whole path would include the working directory."""
    specs = (importlib.util.find_spec(name) for name in ("numpy", "torch", "matplotlib"))
    found = [Path(spec.origin).parent.parent for spec in specs if spec and spec.origin]
    listed = [Path(p) for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
    return list(dict.fromkeys([*listed, *found]))


def _libraries() -> set[Path]:
    prefixes = list({sys.prefix, sys.base_prefix})
    paths = {*map(Path, _SYSTEM.split()), *map(Path, site.getsitepackages(prefixes))}
    paths |= {Path(p, part) for p in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    executable = Path(sys.executable)
    while executable.is_symlink():  # an environment's Python may be a chain of links
        executable = Path(os.path.normpath(executable.parent / executable.readlink()))
        paths |= {executable.parent, executable.parent.with_name("lib")}
    return {path for path in (*paths, *library_folders()) if path.exists()}


def _aliases(path: Path, shown: set[Path]) -> list[Path]:
    """Each place in the sandbox where `path` would be seen: `lib64` is often a link to `lib`."""
    above = (top for top in shown if top.resolve() in path.parents and path.exists())
    return [top / path.relative_to(top.resolve()) for top in above]


def _if_known(option: str, *values: str) -> list[str]:
    """An older bubblewrap, with fewer limits, is still far better than none."""
    return [option, *values] if option.encode() in _usage() else []


@cache
def _usage() -> bytes:
    return subprocess.run(["bwrap", "--help"], capture_output=True, check=False).stdout
