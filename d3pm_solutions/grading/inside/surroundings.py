"""What a student's code finds around it: limits, no solutions, and a notebook's conveniences."""

import builtins
import contextlib
import getpass
import os
import sys
import types
from collections.abc import Callable
from typing import Any

_HIDDEN = "d3pm_solutions"
_TRUSTED_BY_TESTS = ("builtins", "math", "numpy", "numpy.testing", "torch", "torch.testing")


class _Inert(types.ModuleType):
    """Stands for Colab's modules and IPython's shell: everything can be called, to no effect."""

    __path__: list[str] = []  # noqa: RUF012

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_args: Any, **_options: Any) -> "_Inert":
        return self


class _Refusal:
    def find_spec(self, name: str, *_where: Any) -> None:
        if name.split(".")[0] == _HIDDEN:
            raise ImportError(f"{_HIDDEN} cannot be imported by an answer")


def furnish() -> None:
    for name in [name for name in sys.modules if name.split(".")[0] == _HIDDEN]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Refusal())
    inert = _Inert("google.colab")
    for name in ("", ".drive", ".files", ".output", ".userdata", ".auth", ".patches"):
        sys.modules[f"google.colab{name}"] = inert
    try:
        import google
    except ImportError:
        google = sys.modules["google"] = _Inert("google")
    google.colab = inert
    sys.breakpointhook = inert
    getpass.getpass = _nothing_typed
    vars(builtins).update(input=_nothing_typed, display=inert, get_ipython=inert)


def _nothing_typed(*_args: Any, **_options: Any) -> str:
    return ""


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
