"""Mistakes in the layout of an absorbing matrix, which Q_t and Q̄_t have in common."""

from collections.abc import Callable

import numpy as np

from d3pm_solutions.definition import Exercise
from d3pm_solutions.exercises._chains import Array, Finish, normalised


def add_layout_mistakes(exercise: Exercise) -> None:
    """`weight` is the exercise's first argument: β_t or ᾱ_t."""
    right = exercise.reference

    def keep(weight: float) -> float:
        return right(weight, 1)[0, 0]

    def with_mask_row(weight: float, K: int, row: Array | float) -> Array:
        Q = right(weight, K)
        Q[K] = row
        return Q

    @exercise.mistake()
    def transposed(weight: float, K: int) -> Array:
        """The masking sits in MASK's row, where it would mean leaving MASK. A row is where a token
        comes from, and a column is where it goes."""
        return right(weight, K).T

    @exercise.mistake()
    def transposed_and_overwritten(weight: float, K: int) -> Array:
        """You filled MASK's row, where the masking would mean leaving MASK. A column is where a
        token goes. Then check the corner: MASK is certain to stay."""
        return mask_row_overwritten(weight, K).T

    @exercise.mistake()
    def mask_row_overwritten(weight: float, K: int) -> Array:
        """MASK's own row does not add up to 1: filling the column overwrote the corner. MASK stays
        MASK whether it is left alone or masked again."""
        return with_mask_row(weight, K, (1 - keep(weight)) * np.eye(K + 1)[K])

    @exercise.mistake()
    def mask_row_leaks(weight: float, K: int) -> Array:
        """MASK stays MASK only when it is left alone, in your matrix. Masking it again also leaves
        it MASK."""
        return with_mask_row(weight, K, keep(weight) * np.eye(K + 1)[K])

    @exercise.mistake()
    def mask_row_empty(weight: float, K: int) -> Array:
        """MASK's row is all zeros. MASK is a state like any other, and its row says that it stays
        where it is."""
        return with_mask_row(weight, K, 0)

    @exercise.mistake()
    def mask_counted_twice(weight: float, K: int) -> Array:
        """MASK stays with a probability above 1: you made that certain, and then added the masking
        to it as well."""
        return with_mask_row(weight, K, (2 - keep(weight)) * np.eye(K + 1)[K])

    @exercise.mistake(
        spread=[lambda K: np.full(K + 1, 1 / (K + 1)), lambda K: (1 - np.eye(K + 1)[K]) / K]
    )
    def mask_escapes(weight: float, K: int, spread: Callable[[int], Array]) -> Array:
        """Your MASK can turn back into a token. The forward chain never leaves MASK: that is what
        absorbing means."""
        row = keep(weight) * np.eye(K + 1)[K] + (1 - keep(weight)) * spread(K)
        return with_mask_row(weight, K, row)

    @exercise.mistake()
    def no_room_for_mask(weight: float, K: int) -> Array:
        """Your last token doubles as MASK. MASK is an extra state, with the number K, after the K
        tokens."""
        return right(weight, K - 1)

    @exercise.mistake(column=[0, -2])
    def mask_in_wrong_column(weight: float, K: int, column: int) -> Array:
        """Your tokens are absorbed by the wrong state. The tokens are 0 to K−1, so MASK is number
        K: the last row and column."""
        states = np.eye(K + 1)
        return keep(weight) * states + (1 - keep(weight)) * states[column]

    @exercise.mistake(extra=[0, 1])
    def masking_shared_out(weight: float, K: int, extra: int) -> Array:
        """You divide the chance of masking, as the uniform chain divides its redraw. Here all of it
        goes to one state."""
        states = np.eye(K + 1)
        return keep(weight) * states + (1 - keep(weight)) * states[K] / (K + extra)

    @exercise.mistake()
    def uniform_over_states(weight: float, K: int) -> Array:
        """This is the uniform chain on K+1 states. In the absorbing chain a token that changes can
        only become MASK."""
        return keep(weight) * np.eye(K + 1) + (1 - keep(weight)) / (K + 1)

    @exercise.mistake(finish=[np.asarray, normalised])
    def identity_not_weighted(weight: float, K: int, finish: Finish) -> Array:
        """Your tokens survive with weight 1, and are masked on top of that. The two things are
        alternatives, and their chances add up to 1."""
        return finish(np.eye(K + 1) + (1 - keep(weight)) * np.eye(K + 1)[K])

    @exercise.mistake(corner=[False, True])
    def nothing_is_masked(weight: float, K: int, corner: bool) -> Array:
        """The chance that a token does not survive has vanished from its row. It has to arrive
        somewhere."""
        Q = keep(weight) * np.eye(K + 1)
        Q[K, K] = 1 if corner else Q[K, K]
        return Q

    @exercise.mistake()
    def integer_matrix(weight: float, K: int) -> Array:
        """Your matrix holds integers, so every probability that you wrote into it was rounded down.
        Make it an array of floats."""
        return right(weight, K).astype(int)
