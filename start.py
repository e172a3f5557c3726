"""Installs the course into .venv, beside this file, and runs it from there.

python start.py                 open the unit in JupyterLab
python start.py --lang zh-TW    the same, in Traditional Chinese
python start.py test            run the tests, or with --quick most of them; the rest goes to pytest
python start.py site DIR        build the website, with the tools that it needs
python start.py exam ...        make an exam, with the tools that print it
python start.py teach DIR       write the slides, tutorials and reader, with the tools for those
python start.py COMMAND ...     run `d3pm COMMAND ...`
"""

import contextlib
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LOG = VENV / "pip.log"
OLDEST_PYTHON = (3, 11)
TESTED_TORCH = "torch==2.13.0"
# What a command needs, besides the course.
EXTRAS = {
    "exam": {"print"},
    "teach": {"print", "teach"},
    "site": {"print", "teach", "site"},
    "test": {"print", "teach", "site", "test"},
}
PARALLEL = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]


def install(extras: "set[str]") -> None:
    """Does nothing if this folder's present requirements are installed already."""
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "d3pm-installed.txt"
    write_path_in_ascii()
    installed = set(stamp.read_text().split() if PYTHON.exists() and stamp.exists() else ())
    if installed >= {digest, *extras}:
        return
    print(f"Installing into {VENV}. The first time, this takes a few minutes.")
    print("1/3 A Python environment")
    VENV.mkdir(exist_ok=True)
    LOG.write_bytes(b"")
    if not PYTHON.exists() or not pip("--version"):
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    print("2/3 PyTorch, which is the large download")
    # A torch that is there already may be the build for this machine's GPU.
    if not pip("show", "torch") and not pip("install", TESTED_TORCH):
        has_no_build = b"No matching distribution" in LOG.read_bytes()  # for this Python
        if not (has_no_build and pip("install", "torch")):
            fail("PyTorch")
    print("3/3 JupyterLab and the course")
    is_installed = pip("install", "--editable", f".[{','.join(sorted(extras))}]" if extras else ".")
    write_path_in_ascii()
    if not is_installed:
        fail("The course")
    stamp.write_text(" ".join({digest, *extras, *(installed if digest in installed else ())}))


def pip(*arguments: str) -> bool:
    """Whether it worked. What it prints goes to the log, and a terminal gets a dot now and then."""
    command = [str(PYTHON), "-m", "pip", "--disable-pip-version-check", *arguments]
    with LOG.open("ab") as log:
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
    dots = ""
    while process.poll() is None:
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            dots = "." if sys.stdout.isatty() else ""
            print(dots, end="", flush=True)
    print(end="\n" if dots else "")
    return process.returncode == 0


def fail(what: str) -> None:
    last = LOG.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-6:]
    advice = f"The whole log is in {LOG}. Run this again to go on from here."
    sys.exit("\n".join([f"{what} could not be installed. pip ended with:", *last, advice]))


def write_path_in_ascii() -> None:
    """pip records this folder in UTF-8. Python reads that in the locale's encoding, or dies."""
    for folder in (*VENV.glob("lib/*/site-packages"), VENV / "Lib/site-packages"):
        for path in folder.glob("*d3pm_course.pth"):
            if not path.read_bytes().isascii():
                path.write_text(f"import sys; sys.path.append({str(ROOT)!a})\n", encoding="ascii")


def run(arguments: "list[str]", folder: "Path | None" = None) -> int:
    process = subprocess.Popen([str(PYTHON), "-m", *arguments], cwd=folder)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C is for the program that runs
            return process.wait()


def main(arguments: "list[str]") -> int:
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows may lack this folder's characters
        stream.reconfigure(errors="backslashreplace", line_buffering=True)
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"This needs Python 3.11 or newer, and this is Python {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    try:
        install(EXTRAS.get("".join(arguments[:1]), set()))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {VENV}: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on from here.")
    if arguments[:1] == ["test"]:
        return run(["pytest", *PARALLEL, *arguments[1:]], ROOT)
    if not arguments or arguments[0].startswith("-"):
        arguments = ["learn", *arguments]
    return run(["d3pm_solutions", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
