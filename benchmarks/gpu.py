"""Runs the GPU tests, times every GPU preset, and prints the table for docs/training.md.

python benchmarks/gpu.py [--device auto] [--seconds 30]

It needs only torch, NumPy and pytest, and no installation. Each preset is cut to as many steps as
fit in `--seconds`, so that all of it takes under eight minutes.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from course import training  # noqa: E402
from course.errors import InputError  # noqa: E402
from course.training.fallback import usable  # noqa: E402
from course.training.hardware import explaining_memory  # noqa: E402
from course.training.model import Model  # noqa: E402
from course.training.trainer import Trainer  # noqa: E402
from d3pm_solutions import reference_run  # noqa: E402

TESTS = ["--noconftest", "-q", "-m", "gpu", "tests/course/training/test_devices.py"]
TEST_SECONDS = 120
RUNS = [
    ("mirror", "gpu", "absorbing"),
    ("digits", "gpu", "absorbing"),
    ("digits", "gpu", "uniform"),
    ("grey", "gpu", "gaussian"),
    ("couplets", "gpu", "absorbing"),
    ("text", "gpu", "absorbing"),
    ("text", "text8", "absorbing"),
]


def pace(work: Callable[[], torch.Tensor], seconds: float) -> float:
    """Seconds a call. Reading a value back waits for the device, so it is done once a batch."""
    work().flatten()[0].item()
    began, calls = time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        batch = calls // 2 + 1
        for _ in range(batch):
            result = work()
        result.flatten()[0].item()
        calls += batch
    return (time.perf_counter() - began) / calls


def matmul_rate(hardware: training.Hardware, seconds: float) -> float:
    """Operations a second on large square matrices, in the precision that training uses."""
    side = 512 if hardware.device.type == "cpu" else 4096
    matrix = torch.randn(side, side, device=hardware.device, dtype=hardware.precision)
    return 2 * side**3 / pace(lambda: matrix @ matrix, seconds)


def row(
    source: str | Path,
    size: str,
    chain: str,
    hardware: training.Hardware,
    rate: float,
    seconds: float,
) -> str:
    data, preset = training.prepare(source, hardware, size)
    noise = reference_run.chain_for(chain, data, preset.T)
    objective = reference_run.objective(noise, data.vocabulary.K, preset.T)
    trainer = Trainer(Model(data.vocabulary, preset, noise, hardware), data, preset, objective)
    generator = hardware.generator(0)
    with FlopCounterMode(display=False) as counter:
        trainer.step(0, generator)
    each = pace(lambda: trainer.step(1, generator), seconds / 10)
    steps = min(preset.steps, math.ceil(seconds / each))
    short = replace(preset, steps=steps, checks=2, draws=4, most_items=min(preset.most_items, 200))
    with tempfile.TemporaryDirectory() as folder:
        report = training.train(data, short, objective, Path(folder), hardware).report
    return (
        f"{preset.batch_size * data.vocabulary.L / each:,.0f} "
        f"| {counter.get_total_flops() / each / rate:.1%} | {preset.steps * each / 60:,.1f} "
        f"| {steps:,} of {preset.steps:,} "
        f"| {report.bits_per_token:.3f} ± {report.standard_error:.3f}"
    )


def english(path: Path) -> Path:
    """The manual, in the 27 characters of text8."""
    pages = (page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/*.md")))
    path.write_text(re.sub("[^a-z]+", " ", " ".join(pages).lower()), encoding="ascii")
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto", help="`cpu` tries this script without a GPU")
    parser.add_argument("--seconds", type=float, default=30, help="of training, for each preset")
    options = parser.parse_args()
    hardware, why = usable(training.choose_hardware(options.device))
    if hardware.device.type == "cpu" and options.device != "cpu":
        sys.exit(why or "PyTorch finds no GPU here.")
    try:
        command = [sys.executable, "-m", "pytest", *TESTS]
        failed = subprocess.run(command, cwd=ROOT, timeout=TEST_SECONDS).returncode != 0
    except subprocess.TimeoutExpired:
        print(f"\nThe tests were stopped after {TEST_SECONDS} seconds.")
        failed = True
    rate = matmul_rate(hardware, options.seconds / 10)
    print(f"\ntorch {torch.__version__}. Matrix products: {rate / 1e12:.2f} TFLOP/s.\n")
    print(
        "| Card | Data | Preset | Chain | Tokens a second | Share of the matmul rate "
        "| Minutes for all steps | Steps run | Bound |\n|---|---|---|---|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, size, chain in RUNS:
            source = english(Path(folder, "manual.txt")) if name == "text" else name
            try:
                with explaining_memory(hardware):
                    figures = row(source, size, chain, hardware, rate, options.seconds)
            except InputError as error:
                figures, failed = str(error), True
            print(f"| {hardware} | {name} | `{size}` | {chain} | {figures} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
