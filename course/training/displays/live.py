"""Training in a notebook: a progress bar and a loss curve that redraw in place.

They are plain outputs and not widgets, so they are still there when the notebook is reopened.
"""

import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from IPython.display import DisplayHandle

from course import tables, training
from course.errors import OneLine
from course.language import _
from course.training import Objective, Report, Run, checkpoints, fallback
from course.training.checkpoints import CHECKPOINT, Settings
from course.training.displays import page
from course.training.model import OwnNetwork

_SECONDS_A_CURVE = 4  # a drawing takes as long as several steps
_WIDTH = 620


class _Stopped(KeyboardInterrupt, OneLine):
    """It is still an interruption, so that the cells below do not run."""


def hardware(device: str = "auto") -> None:
    """Says what training will run on, and how to use a card that is lying idle."""
    chosen, why = fallback.usable(training.choose_hardware(device))
    _announce(str(chosen), device, why)


def usable_device(device: str, trial: Callable[[torch.device], object]) -> torch.device:
    """That device, or the CPU if `trial` fails only there. It says which, and why."""
    wanted = training.choose_hardware(device)
    chosen, why = fallback.usable(wanted, lambda hardware: trial(hardware.device))
    _announce(chosen.device.type.upper(), device, why)
    return chosen.device


def train(
    source: str | Path,
    objective: Objective,
    runs: str | Path = "runs",
    size: str = "auto",
    device: str = "auto",
    steps: int | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    network: OwnNetwork | None = None,
) -> Run:
    """Trains on a shipped data set or a text file, in a folder under `runs`.

    The folder is named after the settings and after what the objective computes. So the same
    call resumes its own run, and a changed loss starts a new one beside it. So does a changed
    `network`, which makes an `nn.Module` of your own from K and L.
    """
    wanted = training.choose_hardware(device)
    data, preset = training.prepare(source, wanted, size, steps, batch_size)

    settings = Settings.of(data, preset, objective, seed, network)
    chosen, why = fallback.usable(wanted, partial(fallback.try_objective, objective))
    if not why:
        trial = partial(fallback.try_step, data, preset, objective, network)
        chosen, why = fallback.usable(wanted, trial, is_learners=network is not None)
    if why:
        _say(why)
        data, preset = training.prepare(source, chosen, size, steps, batch_size)
        settings = Settings.of(data, preset, objective, seed, network)
    if data.repeats:
        _say(data.repeats.sentence())
    folder = Path(runs) / f"{data.name}-{settings.chain}-{settings.digest()}"
    view = _View(folder)
    try:
        return training.train(data, preset, objective, folder, chosen, seed, view.update, network)
    except KeyboardInterrupt:
        step = checkpoints.read(folder).report.step if (folder / CHECKPOINT).exists() else 0
        sentence = _("Stopped. Run this cell again to go on from step {step:,} of {steps:,}.")
        raise _Stopped(sentence.format(step=step, steps=preset.steps)) from None


def replay(name: str, chain: str = "absorbing") -> Report:
    """Shows the curve of a recorded run, and returns its report."""
    report = training.recorded_report(name, chain)
    page.show(page.label(recorded=True) + _curve(report), _("Recorded run"))
    return report


def _announce(name: str, asked_for: str, why: str) -> None:
    _say(_("Training will run on **{hardware}**.").format(hardware=name))
    if advice := why or (asked_for == "auto" and fallback.unused_card()):
        _say(advice)


def _say(message: str) -> None:
    page.show(page.paragraph(message), message)


class _View:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._status, self._picture = DisplayHandle(), DisplayHandle()
        self._first: Report | None = None
        self._began = self._drawn = 0.0

    def update(self, report: Report) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first, self._began = report, now
            _say(self._opening(report))
            self._status.display({"text/plain": ""}, raw=True)
            self._picture.display({"text/plain": ""}, raw=True)
        status = self._progress(report, report.step - self._first.step, now - self._began)
        bar = page.bar(report.step / report.steps, tables.BLUE, f"{_WIDTH}px")
        page.show(bar + page.paragraph(status), status, self._status)
        if report.training and (report.finished or now - self._drawn > _SECONDS_A_CURVE):
            page.show(_curve(report), _("The loss curve"), self._picture)
            self._drawn = time.monotonic()

    def _opening(self, report: Report) -> str:
        if report.finished:
            message = _(
                "You have finished this very run before, so it is loaded from `{folder}`. "
                "For a fresh one, pass another `seed`."
            )
        elif report.step:
            message = _("Resuming on **{hardware}** at step {step:,}, from `{folder}`.")
        else:
            message = _("Training {parameters:,} parameters on **{hardware}**, in `{folder}`.")
        return message.format(
            folder=self._folder,
            hardware=report.hardware,
            step=report.step,
            parameters=report.parameters,
        )

    @staticmethod
    def _progress(report: Report, taken: int, seconds: float) -> str:
        if report.finished:
            message = _("Finished {steps:,} steps. The weights of step {best:,} validated best.")
            return message.format(steps=report.steps, best=report.best_step)
        if report.step == report.steps:
            return _("Measuring the bound on the held-out items…")
        if not taken:
            return _("Starting…")
        minutes, rest = divmod(round(seconds / taken * (report.steps - report.step)), 60)
        return _("Step {step:,} of {steps:,}. About {time} to go.").format(
            step=report.step, steps=report.steps, time=f"{minutes}:{rest:02}"
        )


def _curve(report: Report) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3), layout="constrained")
    axes = figure.subplots()
    steps, bits = np.array(report.training).T
    axes.plot(steps, bits, color="#0072B2", linewidth=1, label="training loss")
    if report.validation:
        checks = np.array(report.validation).T
        axes.plot(*checks, "o-", color="#E69F00", markersize=4, label="validation bound")
    for name, level, colour, dashes in [
        ("unigram", report.unigram_bits_per_token, "0.45", ":"),
        ("bigram", report.bigram_bits_per_token, "0.45", "--"),
        ("entropy", report.entropy_bits_per_token, "#009E73", "-."),
    ]:
        if level is not None:
            axes.axhline(level, color=colour, linestyle=dashes, linewidth=1.2, label=name)
    axes.set(xlim=(0, report.steps), xlabel="step", ylabel="bits / token")
    if (title := f"{report.data}, {report.chain}").isascii():  # matplotlib may lack other scripts
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=160)
    return page.image(png.getvalue(), _WIDTH)
