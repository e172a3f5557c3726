"""Answers that are right on a CPU, each with one line changed, and whether a GPU would run them."""

import linecache

from tests.support.running import master

RAND = "torch.rand(x_t.shape, generator=generator, device=x_t.device)"
SUM = "(cross_entropy * masked).sum(-1)"
UNMASK = "(alpha_bars[t - 1] - alpha_bars[t]) / (1 - alpha_bars[t])"

# The exercise, a piece of its model answer, what replaces that, and whether it then runs on a GPU.
HABITS = {
    "the model sampler": ("sample", RAND, RAND, True),
    "the model loss": ("absorbing_loss", SUM, SUM, True),
    "no device": ("sample", RAND, "torch.rand(x_t.shape, generator=generator)", False),
    "moved too late": (
        "sample",
        RAND,
        "torch.rand(x_t.shape, generator=generator).to(x_t.device)",
        False,
    ),
    "a float64 coin": ("sample", RAND, RAND[:-1] + ", dtype=torch.float64)", False),
    "another argument's device": ("sample", RAND, RAND.replace("x_t.d", "alpha_bars.d"), True),
    "made from a tensor": (
        "sample",
        RAND,
        "logits.new_empty(x_t.shape).uniform_(generator=generator)",
        True,
    ),
    "a plain number": ("sample", "< unmask", "< unmask.item()", True),
    "a tensor with no axes": ("sample", "< unmask", "< torch.tensor(float(unmask))", True),
    "a total on the CPU": ("absorbing_loss", SUM, f"(torch.zeros(len(t)) + {SUM})", False),
    "a total that is moved": (
        "absorbing_loss",
        SUM,
        f"(torch.zeros(len(t)).to(logits) + {SUM})",
        True,
    ),
    "indices on the CPU": ("absorbing_loss", SUM, f"{SUM}[torch.arange(len(t))]", True),
    "through NumPy": ("absorbing_loss", UNMASK, f"t.new_tensor(0) + ({UNMASK}).numpy()", False),
    "through a list": ("absorbing_loss", UNMASK, f"torch.tensor(({UNMASK}).tolist())", False),
}


def answer(habit):
    name, old, new, _runs = HABITS[habit]
    source = next(cell.source for cell in master("07_training").cells if cell.id == name)
    assert old in source
    source = (
        "import torch\nimport torch.nn.functional as F\nfrom course.draws import pick\n"
        + source.replace(old, new)
    )
    linecache.cache[habit] = (len(source), None, source.splitlines(keepends=True), habit)
    namespace = {}
    exec(compile(source, habit, "exec"), namespace)
    return namespace[name]
