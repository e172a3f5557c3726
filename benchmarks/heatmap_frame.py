"""Kernel time of one frame of each widget. Run `python benchmarks/heatmap_frame.py`.

A frame is timed inside a real kernel, from the slider's new value to the new picture having been
handed to the kernel's messaging. The browser's time is not included. The heatmap's target is 5 ms.
"""

import ast
import platform
from pathlib import Path

from jupyter_client.manager import run_kernel

IN_THE_KERNEL = """
import time
import ipywidgets
import numpy as np
from course import widgets

def frames(panel, **positions):
    controls = panel.children[1].children
    slider = next(c for c in controls if isinstance(c, ipywidgets.IntSlider))
    for control in controls:
        if control.description in positions:
            control.index = positions[control.description]
    seconds = []
    for t in [*range(slider.min, slider.max + 1)] * 5:
        start = time.perf_counter()
        slider.value = t
        seconds.append(time.perf_counter() - start)
    return len(seconds), *(1000 * np.percentile(seconds, [50, 99])).tolist()

rows = {
    "heatmap, uniform, all steps": frames(widgets.heatmap()),
    "heatmap, uniform, one step": frames(widgets.heatmap(), matrix=1),
    "heatmap, absorbing, all steps": frames(widgets.heatmap(), chain=1),
    "heatmap, absorbing, one step": frames(widgets.heatmap(), chain=1, matrix=1),
    "dissolving sentence": frames(widgets.dissolve()),
    "posterior explorer": frames(widgets.posterior_explorer()),
}
"""


def main() -> None:
    with run_kernel(cwd=str(Path(__file__).parents[1])) as kernel:
        reply = kernel.execute(IN_THE_KERNEL, user_expressions={"rows": "rows"}, reply=True)
    content = reply["content"]
    if content["status"] != "ok":
        raise SystemExit("\n".join(content["traceback"]))
    rows = ast.literal_eval(content["user_expressions"]["rows"]["data"]["text/plain"])
    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    print("| Widget | Frames | Median (ms) | 99th percentile (ms) |\n|---|---|---|---|")
    for name, (count, median, slowest) in rows.items():
        print(f"| {name} | {count} | {median:.2f} | {slowest:.2f} |")


if __name__ == "__main__":
    main()
