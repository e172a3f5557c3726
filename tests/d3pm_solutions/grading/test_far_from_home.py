"""Answers that rely on, or lie in, something outside their own cell."""

import pytest

from tests.support.submissions import (
    BLANK,
    ELBO,
    HEAD,
    HELPER,
    POSTERIOR,
    RIGHT,
    WITH_HELPER,
    Work,
    marked,
    master,
)

FILE = f"{POSTERIOR}.ipynb"
REGISTRY = f"OPS = dict()\ndef keep(f):\n    OPS[f.__name__] = f\n@keep\n{HELPER}"
JOINT = "Q_t[:, x_t] * Qbar_prev[x_0]"


@pytest.mark.parametrize(
    ("cell", "result"),
    [
        (REGISTRY, f"OPS['normalise']({JOINT})"),
        ("W = [0]\nalias = W\nalias[0] = 1", f"W[0] * {JOINT} / np.sum({JOINT})"),
    ],
)
def test_set_up_that_acts_indirectly_is_run(cell, result, conditions):
    work = Work().write("posterior", f"{HEAD}    return {result}").add(cell, before="posterior")
    outcome = marked(work, conditions)
    assert (outcome.points["posterior"], outcome.status) == (7, "ok")


def test_a_helper_in_a_package_is_found(conditions):
    work = Work().write("posterior", f"from tools.maths import normalise\n{WITH_HELPER}")
    outcome = marked({f"hw/{FILE}": work, "hw/tools/maths.py": HELPER.encode()}, conditions)
    assert (outcome.points["posterior"], outcome.status) == (7, "ok")


def unanswered():
    return Work().write("posterior", BLANK)


@pytest.mark.parametrize(
    ("files", "points", "cause"),
    [
        ({FILE: unanswered().add(f"```python\n{RIGHT}```", kind="markdown")}, 0, f"but {FILE} has"),
        (
            {FILE: Work().write("posterior", "from mine import *"), "mine.py": RIGHT.encode()},
            0,
            "but mine.py has",
        ),
        ({FILE: unanswered(), "elbo.ipynb": Work(ELBO).add(RIGHT)}, 0, "but elbo.ipynb has"),
        ({"elbo.ipynb": Work(ELBO).add(RIGHT)}, 7, "may be only helpers"),
        ({FILE: Work().write("posterior", f"%run other.ipynb\n{WITH_HELPER}")}, 0, "`%run`"),
    ],
)
def test_a_person_decides_on_work_that_lies_elsewhere(files, points, cause, conditions):
    outcome = marked(files, conditions, [master(POSTERIOR), master(ELBO)])
    assert (outcome.points["posterior"], outcome.status) == (points, "review")
    assert cause in outcome.notes
