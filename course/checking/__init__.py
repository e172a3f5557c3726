"""Checks an answer by calling it. The visible and the hidden checks both run on this."""
