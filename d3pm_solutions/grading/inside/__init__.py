"""Runs in the student's process, and is all of this package that the sandbox shows.

It may import the kit and the standard library only, and the grader believes nothing that it says.
"""
