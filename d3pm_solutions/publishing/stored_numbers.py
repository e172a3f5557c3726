"""Computes course/generated/: what lets the kit check, diagnose and translate with no answer."""

import ast
import hashlib
import json
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from latex2mathml.converter import convert

from course import data, generated_files
from course.checking import wire
from course.checking.calling import Outcome
from course.checking.suite import Case, Digest
from course.markup import FORMULA
from d3pm_solutions import example_chains, exercises, messages
from d3pm_solutions.assignment.course_directory import Course
from d3pm_solutions.definition import Exercise, Quiz
from d3pm_solutions.pairs import pairs_of
from d3pm_solutions.publishing import catalogue
from d3pm_solutions.publishing.edits import marks_of

_PICTURE = 4  # among the held-out ones


def generate(course: Course, languages: list[str]) -> dict[str, bytes]:
    """The folder's files, by their paths within it."""
    english = sorted(catalogue.kit_messages())
    files: dict[str, Any] = {f"checks/{name}": _check(name) for name in exercises.names()}
    for name in exercises.names():
        if isinstance(exercise := exercises.load(name), Exercise):
            files[f"pairs/{name}"] = _pairs(name, exercise)
    files["notebooks"] = {m.name: marks_of(m) for each in course.assignments for m in each.masters}
    files["chains"] = _chains()
    texts = english
    for language in languages:
        known = messages.catalogue(language)
        files[f"messages/{language}"] = {text: known[text] for text in english if text in known}
        texts = [*texts, *files[f"messages/{language}"].values()]
    formulas = sorted({formula for text in texts for formula in FORMULA.findall(text)})
    files["formulas"] = {formula: _mathml(formula) for formula in formulas}
    return {f"{name}.json": _dump(content) for name, content in files.items()}


def equivalent(old: bytes, new: bytes) -> bool:
    """Whether two of these files differ by no more than rounding does between machines."""
    try:
        return old == new or _close(json.loads(old), json.loads(new))
    except ValueError:
        return False


def _check(name: str) -> dict[str, Any]:
    exercise = exercises.load(name)
    if isinstance(exercise, Quiz):
        return {"options": exercise.options, "hints": []}
    suite = exercise.visible_suite()
    return {
        "hints": list(exercise.hints),
        "probabilities": suite.probabilities,
        "atol": suite.atol,
        "exact_zeros": suite.exact_zeros,
        "cases": [wire.encode(case) for case in suite.cases],
        "mistakes": [
            {
                "id": mistake.id,
                "explanation": mistake.explanation,
                "couples": mistake.couples,
                "confined": mistake.confined,
                "outcomes": [
                    wire.encode(_bare(case, mistake.on_case(index)))
                    for index, case in enumerate(suite.cases)
                ],
            }
            for mistake in suite.mistakes
        ],
    }


def _pairs(name: str, exercise: Exercise) -> dict[str, Any]:
    """These take minutes in all, so the kit's are kept while the code behind them is the same."""
    code = _code_behind(name)
    if name in generated_files.names("pairs"):
        kept = generated_files.read(f"pairs/{name}")
        if kept["code"] == code:
            return kept
    ids = list(dict.fromkeys(mistake.id for mistake in exercise.mistakes))
    rows = [[*map(ids.index, p.ids), *map(_short, p.digests)] for p in pairs_of(exercise)]
    return {"code": code, "ids": ids, "pairs": rows}


def _code_behind(name: str) -> str:
    """A hash of the source files that decide how an exercise's pairs behave."""
    package, kit = Path(exercises.__file__).parents[1], Path(wire.__file__).parent
    paths = [package / f"exercises/{name}.py", package / "pairs.py"]
    for path in paths:  # it grows by the modules of this package that each one imports
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(package.name):
                module = package.parent.joinpath(*str(node.module).split("."))
                found = [
                    each.with_suffix(".py")
                    for each in (module, *(module / a.name for a in node.names))
                ]
                paths += [each for each in found if each.is_file() and each not in paths]
    paths += [kit / "digests.py", kit / "stand_ins.py"]
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _chains() -> dict[str, Any]:
    """What `widgets.chains` shows: a grey digit, and each chain in twenty steps."""
    grey = data.load("grey")
    p_0 = example_chains.frequencies(grey)
    chains = {
        name: (make(p_0, 20).round(7) + 0.0).tolist()
        for name, make in example_chains.CHAINS.items()
    }
    return {"K": len(p_0), "picture": grey.held_out[_PICTURE].tolist(), "chains": chains}


def _short(digest: Digest) -> Any:
    if isinstance(digest, np.ndarray):
        return digest.ravel().tolist()
    return digest and float(f"{digest:.6g}")


def _bare(case: Case, outcome: Outcome) -> Outcome:
    """Only what a diagnosis compares. An error's text would quote a nearly right line of code."""
    text = outcome.text.partition(":")[0] if outcome.kind == "error" else outcome.text
    limit = case.max_elements
    largest = limit + 1 if limit is not None and outcome.largest > limit else 0
    return replace(outcome, text=text, printed="", called=(), largest=largest)


def _mathml(formula: str) -> str:
    # Browsers ignore `mathvariant="double-struck"`, but have the character itself.
    mathml = convert(re.sub(r"\\mathbb\s*(\{1\}|1)", "{𝟙}", formula))
    return mathml.replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")


def _dump(content: dict[str, Any]) -> bytes:
    """JSON with a line for each entry or list item. Only the cases keep more than 10 digits."""

    def line(item: Any, exact: bool = False) -> str:
        rounded = item if exact else json.loads(json.dumps(item), parse_float=_rounded)
        return json.dumps(rounded, ensure_ascii=False, separators=(",", ":"))

    def entry(key: str, value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(line(item, key == "cases") for item in value) + "\n]"
        return line(value)

    entries = ",\n".join(f"{line(key)}: {entry(key, value)}" for key, value in content.items())
    return f"{{\n{entries}\n}}\n".encode()


def _rounded(number: str) -> float:
    short = float(f"{float(number):.10g}")
    return short if math.isfinite(short) else float(number)  # the largest float would round to inf


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return list(a) == list(b) and all(_close(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)
