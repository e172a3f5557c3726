import sys
import time
from fractions import Fraction

import numpy as np
import pytest

from course.checking.calling import MAX_TEXT, Call, LocalAnswer
from course.checking.inputs import Rng


def run(function, seconds=8, repeats=1, **args):
    return LocalAnswer(function, seconds).run(Call(args, repeats))


def spins():
    while True:
        pass


def swallows_an_interrupt():
    try:
        spins()
    except BaseException:
        spins()


def waits():
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize("function", [spins, swallows_an_interrupt, waits])
def test_an_endless_answer_is_stopped(function):
    assert run(function, seconds=0.1).kind == "timeout"


def test_exit_ends_only_the_answer():
    outcome = run(lambda: sys.exit(0))
    assert (outcome.kind, outcome.text.split(":")[0]) == ("error", "SystemExit")


def test_an_error_shows_the_learners_line_and_no_other():
    def answer():
        return np.linalg.inv(np.zeros((2, 2)))

    error, line = run(answer).text.splitlines()
    assert "Singular matrix" in error
    assert line.strip() == "answer: return np.linalg.inv(np.zeros((2, 2)))"


def test_output_is_kept_off_the_page_and_capped(capsys):
    outcome = run(lambda: print("x" * 10**6, file=sys.stderr) or np.log(0.0))
    assert outcome.printed == "x" * MAX_TEXT
    assert capsys.readouterr() == ("", "")


def test_a_changed_argument_is_noticed_and_the_case_is_unharmed():
    Q = np.eye(2)
    assert run(lambda p, Q: Q.fill(3) or 1, p=np.ones(2), Q=Q).changed == ("Q",)
    assert Q.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "result", [[0.5], (Fraction(1, 2),), np.float32([0.5]), [0.5 + 0j], np.array([0.5], object)]
)
def test_numbers_of_any_kind_are_read(result):
    assert run(lambda: result).value.tolist() == [0.5]


@pytest.mark.parametrize("result", [[[1], [1, 2]], {"p": 1}, ["a"], [1j], np.zeros(10**6), map])
def test_other_results_are_described(result):
    outcome = run(lambda: result)
    assert outcome.kind == "other"
    assert 0 < len(outcome.text) < 100


def test_the_generator_runs_on_between_repeats():
    outcome = run(lambda rng: rng.random(), repeats=3, rng=Rng(5))
    assert outcome.value.tolist() == np.random.default_rng(5).random(3).tolist()
