"""What a student's code finds around it: an IPython shell, the kit, and limits."""

import contextlib
import importlib
import math
import os
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course.checking import notebook
from course.checking.calling import LocalAnswer
from d3pm_solutions.grading.inside import stand_ins

_HIDDEN = "d3pm_solutions"
_TRUSTED_BY_TESTS = ("builtins", "math", "numpy", "numpy.testing", "torch", "torch.testing")
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")


class _Shell(InteractiveShell):
    """IPython's own shell, with nobody watching."""

    confined = False

    def showtraceback(self, *_args: Any, **_options: Any) -> None:
        """Drawing a traceback is slow, and the grader gets the error itself."""

    def enable_gui(self, *_args: Any, **_options: Any) -> None:
        """`%matplotlib` calls this."""

    def init_completer(self) -> None:
        """Nobody presses Tab."""

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        """Outside a sandbox, `!rm` would reach real files. Inside, there is nothing to install."""
        if not _INSTALLS.search(cmd) and self._may_run_commands():
            self.system_raw(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return super().getoutput(cmd if self._may_run_commands() else "", split, depth + 1)

    def _may_run_commands(self) -> bool:
        if not self.confined:
            stand_ins.used.append("a shell command")
        return self.confined


class _NoSolutions:
    def find_spec(self, name: str, *_where: Any) -> None:
        if name.split(".")[0] == _HIDDEN:
            raise ImportError(f"{_HIDDEN} cannot be imported by an answer")


def prepare(modules: list[str], confined: bool) -> InteractiveShell:
    """Does all that is the same for every student. A fork finds it done already."""
    for module in ("numpy.random", "numpy.testing", "course.plots", *modules):
        importlib.import_module(module)
        stand_ins.quieten(module)
    return _shell(confined)


@cache
def _shell(confined: bool) -> InteractiveShell:
    config = Config({"HistoryManager": {"enabled": False}})
    config.DisplayFormatter.active_types = ["text/plain"]
    if not confined:
        config.ScriptMagics.script_magics = []  # %%bash and its like
    _Shell.confined = confined
    shell = _Shell.instance(config=config, ipython_dir=str(Path.cwd()))
    shell.run_cell("__import__('course.toy_chains') and None")  # the first cell is the slow one
    return shell


def furnish() -> None:
    """The last step before a student's first cell."""
    for name in [name for name in sys.modules if name.split(".")[0] == _HIDDEN]:
        del sys.modules[name]
    sys.meta_path.insert(0, _NoSolutions())
    # `check` and `solved` behave as they did at home, except that only the grader keeps the time.
    vars(notebook).update(
        under_nbgrader=lambda: False, LocalAnswer=partial(LocalAnswer, seconds=math.inf)
    )
    # As in a kernel, the notebook's folder comes after the standard library, and before packages.
    packages = (i for i, folder in enumerate(sys.path) if folder.endswith("-packages"))
    sys.path.insert(next(packages, len(sys.path)), "")
    stand_ins.leave_the_keyboard()


def limit(memory: int, disk: int, seconds: int) -> None:
    """Limits that the system enforces at once. The grader also watches from outside."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_FSIZE: disk, resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":
        with open("/proc/self/statm", encoding="ascii") as statm:  # noqa: PTH123
            mapped = int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        limits[resource.RLIMIT_AS] = mapped + memory
    for kind, most in limits.items():
        with contextlib.suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (most, most))


def remember_libraries() -> Callable[[], None]:
    """Returns what undoes any later replacing of their functions, such as `np.testing`'s."""
    saved = [(vars(m), dict(vars(m))) for name in _TRUSTED_BY_TESTS if (m := sys.modules.get(name))]

    def restore() -> None:
        for contents, before in saved:
            contents.update(before)

    return restore
