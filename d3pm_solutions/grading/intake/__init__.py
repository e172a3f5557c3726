"""From a download to the notebooks of each student."""
