"""The command that is running, as it would be typed."""

import re
import shlex
import sys


def as_typed(assignment: str = "") -> str:
    """With `assignment`, it is the same command for that one."""
    words = [each.encode(errors="replace").decode() for each in sys.argv[1:]]
    line = shlex.join(["d3pm", *words])
    others = re.sub(r" --assignment[ =]\S+", "", line)
    return f"{others} --assignment {assignment}" if assignment else line
