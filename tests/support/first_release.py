"""Files that release 1.0.0 really wrote, in `first_release.zip`. Never write them again.

- `course/`: from `d3pm init`, cut down to notebooks 00, 03 and 05. `d3pm grade class.zip` graded
  five synthetic students with a roster and a late penalty. Two marks and a comment were then
  entered through nbgrader's API, and it graded again.
- `class.zip`: that download, in Canvas's layout.
- `saved/`: notebook 03 in each language, answered and run in a kernel with that release's kit.

`first_release_runs.zip` has its tiny runs on both chains, finished and stopped at step 8.
"""

import zipfile
from pathlib import Path

_ARCHIVE = Path(__file__).with_suffix(".zip")


def stored(name):
    with zipfile.ZipFile(_ARCHIVE) as archive:
        return archive.read(name)


def unpacked(folder):
    with zipfile.ZipFile(_ARCHIVE) as archive:
        archive.extractall(folder)
    return folder
