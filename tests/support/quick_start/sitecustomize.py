"""Seldom collects garbage, and not at exit, which takes a third off a short run with torch."""

import atexit
import gc

gc.set_threshold(700_000, 20, 20)
atexit.register(gc.freeze)
