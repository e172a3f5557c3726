"""What takes the place of a keyboard, of Colab, and of the kit's drawing and training.

A function that only draws does nothing, and returns None as the real one does. Where a value
cannot be had, the code gets a stand-in and `used` records that, so that a person looks at any mark
that is lost afterwards. The rest of the kit is real.
"""

import builtins
import getpass
import inspect
import re
import sys
import types
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any

from course.checking.calling import Outcome

used: list[str] = []  # since the grader was last told

_IMPORTS_COLAB = re.compile(r"^(from|import) +google\.colab\b", re.MULTILINE)
_LACKS_COLAB = re.compile(r"ModuleNotFoundError: No module named 'google(?s:.*)colab")
_RETURNS_NONE_IN_COLAB = re.compile(
    r"google\.colab\.(drive\.\w*mount|files\.download|output\.(clear|\w+_custom_widget_manager))"
)


class StandIn(types.ModuleType):
    """Takes any use, and does nothing. Its name is that of what it stands for."""

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __call__(self, *_args: Any, **_options: Any) -> "StandIn | None":
        if _RETURNS_NONE_IN_COLAB.fullmatch(self.__name__):
            return None
        used.append(self.__name__)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __getitem__(self, _key: Any) -> "StandIn":
        return self

    def __format__(self, _spec: str) -> str:
        return ""


@cache
def quieten(name: str) -> None:
    """Puts the stand-ins into one module that has been imported."""
    module = sys.modules[name]
    draws, slow, uses_a_model = "", "", ""
    match name:
        case "course.plots":
            own = inspect.getmembers(module, lambda f: getattr(f, "__module__", "") == name)
            draws = " ".join(each for each, _function in own if not each.startswith("_"))
        case "course.training":
            slow, uses_a_model = "train", "draw draw_gallery load_run"
        case "course.training.displays":
            draws = "bound bound_plot infillings samples step_counts terms"
            slow, uses_a_model = "train", "trajectory"
            vars(module)["replay"] = sys.modules["course.training"].recorded_report
        case "course.pretrained":
            slow, uses_a_model = "load", "show write"
        case "torch":  # threads that wait for each other use more processor time on a busy machine
            draws = "set_num_threads"
    vars(module).update(
        dict.fromkeys(draws.split(), _nothing)
        | {each: StandIn(f"{name}.{each}") for each in slow.split()}
        | {each: _unless_given_a_stand_in(getattr(module, each)) for each in uses_a_model.split()}
    )


def _nothing(*_args: Any, **_options: Any) -> None:
    return None


def _unless_given_a_stand_in(function: Callable[..., Any]) -> Callable[..., Any]:
    def real_or_stand_in(*args: Any, **options: Any) -> Any:
        given = [each for each in (*args, *options.values()) if isinstance(each, StandIn)]
        return given[0] if given else function(*args, **options)

    return real_or_stand_in


def leave_the_keyboard() -> None:
    getpass.getpass = builtins.input = _nothing_typed
    sys.breakpointhook = _nothing


def _nothing_typed(*_args: Any, **_options: Any) -> str:
    used.append("input")
    return ""


class _Importer:
    """Gives a stand-in for one package, and for every module within it."""

    def __init__(self, package: str) -> None:
        self.prefix = f"{package}."

    def find_spec(self, name: str, *_where: Any) -> ModuleSpec | None:
        is_ours = f"{name}.".startswith(self.prefix)
        return ModuleSpec(name, self, is_package=True) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> StandIn:
        return StandIn(spec.name)

    def exec_module(self, _module: StandIn) -> None:
        pass


def with_colab_if_needed(obey: Callable[[], Outcome], code: str) -> Outcome:
    """Gives a stand-in for `google.colab` to one request that cannot do without it.

    At other times it is absent, so that code which asks where it runs takes its local branch.
    """
    if not _IMPORTS_COLAB.search(code) and not _LACKS_COLAB.match((outcome := obey()).text):
        return outcome
    importer = _Importer("google.colab" if find_spec("google") else "google")
    sys.meta_path.insert(0, importer)
    try:
        return obey()
    finally:
        sys.meta_path[:] = [each for each in sys.meta_path if each is not importer]
        for name in [name for name in sys.modules if f"{name}.".startswith(importer.prefix)]:
            del sys.modules[name]
