"""Installs the course into .venv, beside this file, and runs it from there.

python start.py                 open the unit in JupyterLab
python start.py --lang zh-TW    the same, in Traditional Chinese
python start.py test            run the tests; further arguments go to pytest
python start.py COMMAND ...     run `d3pm COMMAND ...`
"""

import contextlib
import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
OLDEST_PYTHON = (3, 11)
TESTED_TORCH = "torch==2.13.0"
PARALLEL = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]


def install(extras: str) -> None:
    """Does nothing if this folder's present requirements are installed already."""
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "d3pm-installed.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text().startswith(digest + extras):
        return
    print(f"Installing into {VENV}. The first time, this takes a few minutes.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    if not PYTHON.exists() or subprocess.call([*pip, "--version"], stdout=subprocess.DEVNULL):
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    # A torch that is there already may be the build for this machine's GPU. If the tested release
    # has no build for this Python, the next step takes one that does.
    if subprocess.run([*pip, "show", "torch"], capture_output=True).returncode:
        subprocess.call([*pip, "install", TESTED_TORCH])
    if subprocess.call([*pip, "install", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed; pip says why above. Run this again to go on with it.")
    stamp.write_text(digest + extras)


def run(arguments: "list[str]", folder: "Path | None" = None) -> int:
    process = subprocess.Popen([str(PYTHON), "-m", *arguments], cwd=folder)
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C is for the program that runs
            return process.wait()


def main(arguments: "list[str]") -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"This needs Python 3.11 or newer, and this is Python {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = arguments[:1] == ["test"]
    try:
        install("[test]" if testing else "")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {VENV}: {error}")
    if testing:
        return run(["pytest", *PARALLEL, *arguments[1:]], ROOT)
    if not arguments or arguments[0].startswith("-"):
        arguments = ["learn", *arguments]
    return run(["d3pm_solutions", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
