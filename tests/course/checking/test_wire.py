import json

import numpy as np
import pytest

from course.checking import wire
from course.checking.calling import Call, Outcome
from course.checking.inputs import Rng, Tensor


def test_a_call_arrives_as_it_was_sent():
    tiled = np.resize([3, 1, 4], (5_000, 3))
    args = {"x": tiled, "Qs": np.zeros((0, 2, 2)), "b": 1.0, "t": Tensor(np.ones(2), True)}
    text = wire.dumps(Call({**args, "rng": Rng(1), "times": [2, 0]}, repeats=4))
    call = wire.load_call(text)
    assert len(text) < 1_000
    assert np.array_equal(call.args["x"], tiled)
    assert (call.args["Qs"].shape, type(call.args["b"])) == ((0, 2, 2), float)
    assert (call.repeats, call.args["rng"], call.args["times"]) == (4, Rng(1), [2, 0])
    assert call.args["t"].grad


def test_an_outcome_keeps_nan_infinity_and_its_dtype():
    value = np.array([np.nan, -np.inf, 1.0])
    outcome = wire.load_outcome(wire.dumps(Outcome("numbers", value, text='{"shape": 1}' * 3)))
    np.testing.assert_array_equal(outcome.value, value, strict=True)


def array(shape, dtype="float64"):
    return {"type": dtype, "shape": shape, "data": [1]}


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "passed"},
        {"kind": "numbers", "value": [1]},
        {"kind": "numbers", "value": array([10**6, 10**6])},
        {"kind": "numbers", "value": array([-1])},
        {"kind": "numbers", "value": array([1], "object")},
        {"kind": "numbers", "called": {"type": "tuple", "items": [array([1])] * 3}},
        {"kind": "error", "text": "x" * 10_000},
        {"kind": "error", "verdict": "passed"},
        {"type": "Call", "args": 1},
    ],
)
def test_a_malformed_outcome_is_refused(fields):
    with pytest.raises(ValueError):
        wire.load_outcome(json.dumps({"type": "Outcome", **fields}))


@pytest.mark.parametrize("text", ["", "null", "[" * 100_000, b"\xff"], ids=range(4))
def test_what_is_no_outcome_at_all_is_refused(text):
    with pytest.raises(ValueError):
        wire.load_outcome(text)
