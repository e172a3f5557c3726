"""The `d3pm` command. Each subcommand is a module here, and imports its machinery when run."""

import atexit
import gc
import io
import sys
from importlib import import_module

import typer

from course.errors import InputError

_COMMANDS = (
    "learn check solution init add assign new release translate handout teach site exam grade "
    "enter assistants settle drop weigh explain undo export sample_class train sample"
)


def main() -> None:
    # jsonschema, which nbgrader imports, would spend a second and 30 MB on this optional grammar.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # importing nbgrader and reading a record leave little garbage
    atexit.register(gc.freeze)  # and collecting it on the way out would take half a second
    app = typer.Typer(
        help="A course unit on D3PM, discrete diffusion.",
        no_args_is_help=True,
        add_completion=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        pretty_exceptions_enable=False,
    )
    for name in _COMMANDS.split():
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a pipe on Windows has no ✓, ε or 學
    try:
        app(prog_name="d3pm")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        is_held = isinstance(error, PermissionError) and str(error.filename).endswith(".csv")
        advice = ". If it is open in Excel, close it and run this again" if is_held else ""
        _fail(f"{error.filename}: {error.strerror}{advice}" if error.filename else str(error))


def _fail(message: str) -> None:
    print(f"d3pm: {message}", file=sys.stderr)
    sys.exit(2)
