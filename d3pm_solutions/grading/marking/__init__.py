"""Runs a student's notebooks in isolation, and judges their answers."""
