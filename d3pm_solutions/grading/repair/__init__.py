"""From the files that were handed in to the cells to run. Nothing here runs them."""
