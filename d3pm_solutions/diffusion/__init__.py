"""D3PM on batches of sequences: both chains in closed form, in O(K) a token."""

from d3pm_solutions.diffusion.process import D3PM
from d3pm_solutions.diffusion.schedules import schedule

__all__ = ["D3PM", "schedule"]
