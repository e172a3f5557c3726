"""Records the runs that 07_training shows to a learner whose own functions do not work yet.

    python scripts/record_runs.py RUNS [mirror digits couplets digits:uniform]

It trains the CPU presets with the reference answers, in folders under RUNS, and writes their
numbers and samples to course/data/files/. Finished runs in RUNS are reused.
"""

import argparse
from pathlib import Path

from course import training
from course.training.recordings import record
from d3pm_solutions import reference_run

# The options of each gallery, as the notebook gives them.
GALLERIES: dict[str, dict] = {
    "mirror": {"count": 200},
    "digits": {"temperature": 0.7},
    "couplets": {"temperature": 0.7},
    "digits:uniform": {},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", type=Path)
    parser.add_argument("names", nargs="*", default=list(GALLERIES))
    options = parser.parse_args()
    hardware = training.choose_hardware("cpu")
    for wanted in options.names:
        name, _, chain = wanted.partition(":")
        chain = chain or "absorbing"
        data, preset = training.prepare(name, hardware)
        objective = reference_run.objective(chain, data.vocabulary.K, preset.T)
        run = training.train(data, preset, objective, options.runs / f"{name}-{chain}", hardware)
        gallery = training.draw_gallery(run, reference_run.sampler(chain), **GALLERIES[wanted])
        path = record(run.report, gallery)
        print(
            f"{path}: {run.report.bits_per_token:.4f} bits a token, {path.stat().st_size:,} bytes"
        )


if __name__ == "__main__":
    main()
