"""Finds the passages of one stream of tokens that also occur in another."""

import numpy as np

_CHUNK = 2**22  # tokens hashed at once, so that a 100 MB file needs little memory
_MULTIPLIER = 0x9E3779B97F4A7C15


def repeated(tokens: np.ndarray, elsewhere: np.ndarray, run: int) -> np.ndarray:
    """For each token, whether it lies within `run` tokens in a row that `elsewhere` has too."""
    if len(tokens) < run:
        return np.zeros(len(tokens), dtype=bool)
    hashes = _hashes(tokens, run)
    known = np.unique(hashes)
    # A table of the hashes' first bits rules out most places, far faster than a search would.
    shift = np.uint64(64 - min(28, len(known).bit_length() + 5))
    may_be_known = np.zeros(2 ** (64 - int(shift)), dtype=bool)
    may_be_known[known >> shift] = True
    shared = np.zeros(len(known), dtype=bool)
    for start in range(0, len(elsewhere) - run + 1, _CHUNK):
        theirs = _hashes(elsewhere[start : start + _CHUNK + run - 1], run)
        theirs = np.sort(theirs[may_be_known[theirs >> shift]])
        places = np.searchsorted(known, theirs) % len(known)
        shared[places[known[places] == theirs]] = True
    starts = np.isin(hashes, known[shared])
    return np.convolve(starts, np.ones(run, dtype=bool))


def _hashes(tokens: np.ndarray, run: int) -> np.ndarray:
    """A 64-bit hash of each `run` tokens in a row. Each round at most doubles their number."""
    hashes, length = tokens.astype(np.uint64), 1
    while length < run:
        step = min(length, run - length)
        mixed = (hashes[:-step] ^ (hashes[:-step] >> np.uint64(29))) * np.uint64(_MULTIPLIER)
        hashes, length = (mixed ^ (mixed >> np.uint64(32))) + hashes[step:], length + step
        hashes *= np.uint64(_MULTIPLIER)
    return hashes
