"""The command line of macOS's sandbox. It has never been run on a Mac; the probe decides."""

from collections.abc import Sequence
from pathlib import Path

from d3pm_solutions.grading.isolation import view

_PROFILE = """(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem)
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/zero") (literal "/dev/random"))
(allow file-read* (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null"))
"""


def command(private: Sequence[Path], work: Path) -> list[str]:
    """Put the program after it. Paths go in as parameters, so none is read as part of a rule."""
    rules = {path.resolve(): "allow file-read* file-map-executable" for path in view.shown()}
    rules |= dict.fromkeys(view.hidden(private), "deny file-read-data")
    rules[work.resolve()] = "allow file-read* file-write*"
    # Outer ones first, since the last rule that matches wins.
    paths = sorted(rules, key=lambda path: len(path.parts))
    lines = (f'({rules[path]} (subpath (param "P{i}")))' for i, path in enumerate(paths))
    parameters = (f"-DP{i}={path}" for i, path in enumerate(paths))
    return ["/usr/bin/sandbox-exec", "-p", _PROFILE + "\n".join(lines), *parameters, "--"]
