"""What a student's code finds around it: an IPython shell, a kit that draws nothing, and limits."""

import builtins
import contextlib
import getpass
import importlib
import os
import re
import sys
import types
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course.checking import notebook
from course.checking.calling import Outcome

_HIDDEN = "d3pm_solutions"
_TRUSTED_BY_TESTS = ("builtins", "math", "numpy", "numpy.testing", "torch", "torch.testing")
_DRAW_OR_TRAIN = (
    "plots",
    "widgets",
    "pretrained",
    "training.displays",
    "training.gallery",
    "training.loop",
)
_IMPORTS_COLAB = re.compile(r"^(from|import) +google\.colab\b", re.MULTILINE)
_LACKS_COLAB = re.compile(r"ModuleNotFoundError: No module named 'google(?s:.*)colab")
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")


class _Shell(InteractiveShell):
    """IPython's own shell, with nobody watching."""

    sandboxed = False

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
        if self.sandboxed and not _INSTALLS.search(cmd):
            self.system_raw(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return super().getoutput(cmd if self.sandboxed else "", split, depth + 1)


class _Inert(types.ModuleType):
    """Stands for a module that only draws, trains or talks to Colab. Nothing in it acts."""

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_args: Any, **_options: Any) -> "_Inert":
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __getitem__(self, _key: Any) -> "_Inert":
        return self

    def __format__(self, _spec: str) -> str:
        return ""


class _Importer:
    """Refuses the solutions, and gives an inert module for each of `inert` and all within it."""

    inert: tuple[str, ...] = tuple(f"course.{name}." for name in _DRAW_OR_TRAIN)

    def find_spec(self, name: str, *_where: Any) -> ModuleSpec | None:
        if name.split(".")[0] == _HIDDEN:
            raise ImportError(f"{_HIDDEN} cannot be imported by an answer")
        is_inert = f"{name}.".startswith(self.inert)
        return ModuleSpec(name, self, is_package=True) if is_inert else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> _Inert:
        return _Inert(spec.name)

    def exec_module(self, _module: _Inert) -> None:
        pass


_importer = _Importer()


def prepare(modules: list[str], sandboxed: bool) -> InteractiveShell:
    """Does all that is the same for every student. A fork finds it done already."""
    for module in ("numpy.random", "numpy.testing", *modules):
        importlib.import_module(module)
    return _shell(sandboxed)


@cache
def _shell(sandboxed: bool) -> InteractiveShell:
    config = Config({"HistoryManager": {"enabled": False}})
    config.DisplayFormatter.active_types = ["text/plain"]
    if not sandboxed:
        config.ScriptMagics.script_magics = []  # %%bash and its like
    _Shell.sandboxed = sandboxed
    shell = _Shell.instance(config=config, ipython_dir=str(Path.cwd()))
    shell.run_cell("__import__('course.toy_chains') and None")  # the first cell is the slow one
    return shell


def furnish() -> None:
    """The last step before a student's first cell."""
    for name in [name for name in sys.modules if name.split(".")[0] == _HIDDEN]:
        del sys.modules[name]
    sys.meta_path.insert(0, _importer)
    notebook.under_nbgrader = lambda: False  # `check` and `solved` behave as they did at home
    # As in a kernel, the notebook's folder comes after the standard library, and before packages.
    packages = (i for i, folder in enumerate(sys.path) if folder.endswith("-packages"))
    sys.path.insert(next(packages, len(sys.path)), "")
    sys.breakpointhook = getpass.getpass = builtins.input = _nothing_typed


def _nothing_typed(*_args: Any, **_options: Any) -> str:
    return ""


def with_colab_if_needed(obey: Callable[[], Outcome], code: str) -> Outcome:
    """Gives a stand-in for `google.colab` to one request that cannot do without it.

    At other times it is absent, so that code which asks where it runs takes its local branch.
    """
    if not _IMPORTS_COLAB.search(code) and not _LACKS_COLAB.match((outcome := obey()).text):
        return outcome
    inert, package = _importer.inert, "google.colab." if find_spec("google") else "google."
    _importer.inert += (package,)
    try:
        return obey()
    finally:
        _importer.inert = inert
        for name in [name for name in sys.modules if f"{name}.".startswith(package)]:
            del sys.modules[name]


def limit(memory: int, disk: int, processes: int | None, seconds: int) -> None:
    """Limits that the system enforces at once. The grader also watches from outside."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_FSIZE: disk, resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":
        with open("/proc/self/statm", encoding="ascii") as statm:  # noqa: PTH123
            mapped = int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        limits[resource.RLIMIT_AS] = mapped + memory
    if processes:
        limits[resource.RLIMIT_NPROC] = processes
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
