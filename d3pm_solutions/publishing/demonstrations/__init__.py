"""What the notebooks' cells draw, for the website, the slides and the reader, which have no kernel.

`solved_run` runs a notebook, with `playback` in its kernel. `outputs` gives the results as HTML.
"""
