"""Does the task in its argument on the standard streams or, given a socket, forks for each task."""

import json
import os
import sys

from d3pm_solutions.grading.inside import tasks

if __name__ == "__main__":
    if sys.argv[1].isdigit():
        from d3pm_solutions.grading.inside import forking

        forking.fork_on_request(int(sys.argv[1]), **json.load(sys.stdin))
    else:
        tasks.prepared(json.loads(sys.argv[1]))(os.dup(0), os.dup(1))
