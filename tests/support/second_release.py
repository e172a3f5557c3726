"""Files that release 1.1.0 really wrote, in `second_release.zip`. Never write them again.

- `course/`: notebook 03, with two synthetic students graded and one of them settled.
- `book.txt`: random letters, with one passage of 120 in each of its three splits.
- `finished/` and `stopped/`: tiny runs on it with windows of 16, the second stopped at step 8.

`second_release_term.tar.xz` is a term of eight synthetic students that 1.1.0 graded, with its
downloads. `third_release_term.tar.xz` is the same by 1.2.0. Week 1 is from Canvas: LATE, days_late,
EX, a resubmission under a mark by hand, settled reviews, a stray file and a dropped student. Week 2
has Moodle groups, and a written answer's mark and comment. Week 3 has timestamps and an extension.
"""

import tarfile
import zipfile
from pathlib import Path


def term(folder, release):
    with tarfile.open(Path(__file__).with_name(f"{release}_release_term.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def unpacked(folder):
    with zipfile.ZipFile(Path(__file__).with_suffix(".zip")) as archive:
        archive.extractall(folder)
    return folder
