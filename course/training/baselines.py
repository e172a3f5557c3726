"""What counting alone achieves on the held-out items, in bits a token."""

from collections import Counter

import numpy as np

from course.data import Dataset

_DISCOUNT = 0.75  # the customary value for Kneser–Ney smoothing
_CHUNK = 2**22  # tokens counted at once, so that text8 needs little memory


def token_counts(data: Dataset) -> np.ndarray:
    """How often each token occurs in the training split, (K,)."""
    chunks = np.array_split(data.stream, len(data.stream) // _CHUNK + 1)
    return np.sum([np.bincount(chunk, minlength=data.vocabulary.K) for chunk in chunks], axis=0)


def baselines(data: Dataset, items: np.ndarray) -> tuple[float, float]:
    """The cross-entropy on `items` (N, L) of a unigram and a bigram model of the training split.

    The unigram adds one to every count. The bigram is interpolated Kneser–Ney, and sees a start
    symbol before each item.
    """
    K, train = data.vocabulary.K, data.train
    counter: Counter[int] = Counter()
    for chunk in np.array_split(train, train.size // _CHUNK + 1):
        found, times = np.unique(_pairs(chunk, K), return_counts=True)
        counter.update(dict(zip(found.tolist(), times.tolist(), strict=True)))
    pairs, counts = np.array(list(counter.items())).T
    first, second = np.divmod(pairs, K)

    unigram = _add_one(token_counts(data))
    novelty = _add_one(np.bincount(second, minlength=K))  # how many tokens each has followed
    total = np.bincount(first, counts, K + 1)
    kinds = np.bincount(first, minlength=K + 1)

    asked = _pairs(items, K)
    before, token = np.divmod(asked, K)
    seen = np.array([counter[pair] for pair in asked.tolist()])
    smoothed = np.maximum(seen - _DISCOUNT, 0) + _DISCOUNT * kinds[before] * novelty[token]
    bigram = np.divide(smoothed, total[before], out=novelty[token], where=total[before] > 0)
    return float(-np.log2(unigram[token]).mean()), float(-np.log2(bigram).mean())


def _pairs(items: np.ndarray, K: int) -> np.ndarray:
    """Each token with the one before it, as the number before·K + token. The start symbol is K."""
    tokens = items.astype(np.int64)
    before = np.pad(tokens[:, :-1], ((0, 0), (1, 0)), constant_values=K)
    return (before * K + tokens).ravel()


def _add_one(counts: np.ndarray) -> np.ndarray:
    return (counts + 1) / (counts + 1).sum()
