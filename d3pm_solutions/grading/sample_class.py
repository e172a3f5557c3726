"""A made-up class, built from the unit's own notebooks. No real student's work is in it."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from course.errors import InputError
from course.files import write
from course.language import ENGLISH
from d3pm_solutions.assignment.course_directory import Assignment, unit
from d3pm_solutions.assignment.masters import Master

Work = dict[str, Any]  # by file name, a notebook's JSON or a file's bytes

_WRITTEN = (
    "(A synthetic answer.) Noise here replaces a token and is not added to it, so there is no "
    r"$\epsilon$ to predict. Given a belief about $x_0$, the posterior $q(x_{t-1} \mid x_t, x_0)$ "
    "is known, and one network then serves for a jump of any length."
)
# Each is the body of a function.
_MISTAKES = {
    "posterior": "return Q_t[:, x_t] * Qbar_prev[x_0]",
    "alpha_bars": "return np.cumprod(1 - betas)",
    "kl": "return np.sum(q * np.log(q / p))",
    "uniform_qbar": "return alpha_bar**0.5 * np.eye(K) + (1 - alpha_bar**0.5) / K",
}


def write_class(assignment: Assignment, path: Path, size: int) -> list[str]:
    """Returns a line about each kind of work in it."""
    if path.exists():
        raise InputError(f"{path} exists already, and is left as it is")
    masters = [master for master in assignment.masters if master.graded]
    languages = [each for each in assignment.course.languages if assignment.edition(each).is_dir()]
    if not (masters and languages):
        raise InputError(f"{assignment.name} has no released notebook that carries marks")
    lines, packed = list[str](), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for work, kind in islice(_works(assignment, masters, languages), size):
            student = f"synthetic-{len(lines) + 1:0{max(2, len(str(size)))}}"
            for name, content in work.items():
                data = content if isinstance(content, bytes) else json.dumps(content, indent=1)
                archive.writestr(f"{student}/{name}", data)
            lines.append(f"{student}  {kind.__doc__}")
    write(path, packed.getvalue())
    return lines[: len(_KINDS)]


def _works(
    assignment: Assignment, masters: list[Master], languages: list[str]
) -> Iterator[tuple[Work, Callable[[Work], None]]]:
    for kind in cycle(_KINDS):
        language = languages[-1 if kind is _from_colab else 0]
        work = {f"{m.name}.ipynb": answered(assignment, m, language) for m in masters}
        with suppress(KeyError):  # the assignment lacks an exercise that this kind is about
            kind(work)
            yield work, kind


def released(assignment: Assignment, name: str, language: str = ENGLISH) -> dict[str, Any]:
    """A notebook as students receive it."""
    return json.loads((assignment.edition(language) / f"{name}.ipynb").read_bytes())


def answered(assignment: Assignment, master: Master, language: str = ENGLISH) -> dict[str, Any]:
    """The same, with every answer right."""
    notebook = released(assignment, master.name, language)
    ours = {cell.id: cell for cell in master.cells}
    for cell in notebook["cells"]:
        role = ours[cell["id"]].role if cell["id"] in ours else ""
        if role == "answer" or (role == "written" and ours[cell["id"]].is_code):
            cell["source"] = master.without_delimiters(
                master.without_scheme(ours[cell["id"]].source)
            )
        elif role == "written":
            cell["source"] = _WRITTEN
    return notebook


def _cell(work: Work, cell_id: str) -> dict[str, Any]:
    return {c["id"]: c for notebook in work.values() for c in notebook["cells"]}[cell_id]


def _rewrite(work: Work, name: str, body: str) -> None:
    cell = _cell(work, name)
    signature = re.search(rf"def {name}\(.*?\):", cell["source"], re.DOTALL)
    assert signature
    cell["source"] = f"{signature[0]}\n    {body}"


def _right(work: Work) -> None:
    """every answer right"""


def _mistaken(work: Work) -> None:
    """up to four common mistakes"""
    asked = {cell["id"] for notebook in work.values() for cell in notebook["cells"]}
    for name in asked & _MISTAKES.keys() or _MISTAKES:  # with none, a KeyError skips this kind
        _rewrite(work, name, _MISTAKES[name])


def _mistaken_in_part_two(work: Work) -> None:
    """two common mistakes"""
    _rewrite(work, "rate_qbar", "return np.exp(sigma * R)")
    _rewrite(work, "highest", "return (-scores).argsort(-1).argsort(-1) < counts[:, None]")


def _unfinished(work: Work) -> None:
    """two mistakes, and nothing after the fourth notebook"""
    for name in ("posterior", "kl"):
        _rewrite(work, name, _MISTAKES[name])
    for name in list(work)[4:]:
        del work[name]


def _from_colab(work: Work) -> None:
    """one mistake; saved by Colab, renamed, and in another language if there is one"""
    _rewrite(work, "posterior", _MISTAKES["posterior"])
    for name in list(work):
        notebook = work[f"「{name}」的副本.ipynb"] = work.pop(name)
        notebook["nbformat_minor"] = 0
        notebook["metadata"] |= {"colab": {"provenance": []}, "widgets": {}}
        for cell in notebook["cells"]:
            cell["metadata"]["id"] = cell.pop("id")


def _beside_a_blank(work: Work) -> None:
    """right, in a copy beside the blank original"""
    work["03_posterior (1).ipynb"] = work["03_posterior.ipynb"]
    work["03_posterior.ipynb"] = released(unit().assignment(), "03_posterior")


def _rearranged(work: Work) -> None:
    """right, with one cell duplicated and a test deleted"""
    cells = work["03_posterior.ipynb"]["cells"]
    cells.append({**_cell(work, "posterior"), "id": "pasted"})
    cells.remove(_cell(work, "test_unmask_probability"))


def _stripped(work: Work) -> None:
    """right, from an editor that dropped all metadata"""
    for notebook in work.values():
        notebook |= {"metadata": {}, "nbformat_minor": 0}
        for cell in notebook["cells"]:
            cell["metadata"] = {}
            del cell["id"]


def _crashing(work: Work) -> None:
    """one answer crashes Python, and one asks for 80 GB"""
    _rewrite(work, "marginal", "import os\n    os._exit(1)")
    _rewrite(work, "exact_nll", "return np.ones((100_000, 100_000)).sum()")


def _noisy(work: Work) -> None:
    """right, with `%pip install`, Drive, `input()` and a flood of output"""
    cell = _cell(work, "kl")
    before = "%pip install scipy\nfrom google.colab import drive\ndrive.mount('/content/drive')\n"
    cell["source"] = f"{before}input('ready?')\n{cell['source']}\nprint('x' * 30_000_000)"


def _peeking(work: Work) -> None:
    """one answer imports the solutions"""
    _cell(work, "posterior")["source"] = "from d3pm_solutions.dense import posterior"


def _two_versions(work: Work) -> None:
    """two different copies of one notebook"""
    right = json.dumps(work["02_closed_form.ipynb"]).encode()
    _rewrite(work, "alpha_bars", _MISTAKES["alpha_bars"])
    work["Copy of 02_closed_form.ipynb"] = right


def _cut_short(work: Work) -> None:
    """a single file, cut short in the upload"""
    whole = json.dumps(work["01_markov_chain.ipynb"], indent=1).encode()
    work.clear()
    work["01_markov_chain.ipynb"] = whole[: len(whole) // 2]


_KINDS: tuple[Callable[[Work], None], ...] = (
    _right,
    _mistaken,
    _mistaken_in_part_two,
    _unfinished,
    _from_colab,
    _beside_a_blank,
    _rearranged,
    _stripped,
    _crashing,
    _noisy,
    _peeking,
    _two_versions,
    _cut_short,
)
