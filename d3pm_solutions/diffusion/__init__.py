"""D3PM on batches of sequences: two chains in closed form, and any other through its matrices."""

from d3pm_solutions.diffusion.matrix import MatrixD3PM
from d3pm_solutions.diffusion.process import D3PM
from d3pm_solutions.diffusion.schedules import schedule

__all__ = ["D3PM", "MatrixD3PM", "schedule"]
