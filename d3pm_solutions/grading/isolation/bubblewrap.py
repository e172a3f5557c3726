"""The command line of a bubblewrap sandbox, which has its own processes, network and disk."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from d3pm_solutions.grading.intake.files import MB
from d3pm_solutions.grading.isolation import view
from d3pm_solutions.grading.isolation.limits import Limits

WORK = "/tmp/work"


def command(limits: Limits, private: Sequence[Path] = ()) -> list[str]:
    """Put the program after it. `private` folders are hidden even if they lie among libraries."""
    if not (bwrap := shutil.which("bwrap")):
        raise OSError("it is not installed")
    size = ["--size", str(limits.disk_mb * MB)]
    options = [bwrap, "--unshare-all", "--unshare-user"]
    options += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev", *size, "--tmpfs", "/dev/shm"]
    options += [*size, "--tmpfs", WORK, "--chdir", WORK]
    # In a namespace of its own, code could mount itself a disk with no limit.
    options += ["--disable-userns"]
    shown = view.shown()
    masks = sorted({alias for path in view.hidden(private) for alias in _aliases(path, shown)})
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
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


def _aliases(path: Path, shown: set[Path]) -> list[Path]:
    """Each place in the sandbox where `path` would be seen: `lib64` is often a link to `lib`."""
    return [top / path.relative_to(top.resolve()) for top in shown if top.resolve() in path.parents]
