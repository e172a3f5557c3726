"""Files that release 1.1.0 really wrote, in `second_release.zip`. Never write them again.

- `course/`: notebook 03, with two synthetic students graded and one of them settled.
- `book.txt`: random letters, with one passage of 120 in each of its three splits.
- `finished/` and `stopped/`: tiny runs on it with windows of 16, the second stopped at step 8.
"""

import zipfile
from pathlib import Path


def unpacked(folder):
    with zipfile.ZipFile(Path(__file__).with_suffix(".zip")) as archive:
        archive.extractall(folder)
    return folder
