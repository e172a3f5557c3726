"""Serves one notebook on the standard streams or, given a socket, forks a server for each."""

import os
import sys

from d3pm_solutions.grading.inside import forking, serving

if __name__ == "__main__":
    if len(sys.argv) > 1:
        forking.fork_on_request(int(sys.argv[1]))
    else:
        serving.serve(os.dup(0), os.dup(1))
