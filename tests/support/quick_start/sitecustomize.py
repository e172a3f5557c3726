"""Collects garbage less often, which takes a fifth off the time to import torch or nbgrader."""

import gc

gc.set_threshold(50_000, 20, 20)
