"""The best tag sequence under transition scores and the rules of BIO."""

from collections.abc import Sequence
from typing import Optional

import numpy as np

from slu_allennlp.core.tags import OUTSIDE, may_follow


def allowed_transitions(tags: Sequence[str]) -> np.ndarray:
    """Shape: (from tag, to tag), boolean."""
    return np.array([[may_follow(previous, tag) for tag in tags] for previous in tags])


class Viterbi:
    """A sentence starts as if after an `O`, so that row of `transitions` scores the first tag."""

    def __init__(self, tags: Sequence[str], transitions: Optional[np.ndarray] = None) -> None:
        allowed = allowed_transitions(tags)
        if transitions is None:
            transitions = np.zeros(allowed.shape)
        self._outside = tags.index(OUTSIDE)
        # Shape: (to tag, from tag), so that the maximum runs over contiguous memory.
        self._into = np.where(allowed, transitions, -np.inf).T.astype(np.float32, order="C")
        self._only_rules = not transitions[allowed].any()
        self._is_inside = np.array([tag[0] == "I" for tag in tags])
        self._opener = np.array([tags.index("B" + t[1:]) if t[0] == "I" else 0 for t in tags])
        self._forbidden = set(map(tuple, np.argwhere(~allowed).tolist()))

    def __call__(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[int]]:
        """`scores` has shape (batch, words, tags)."""
        if not self._only_rules:
            return self._search(scores, lengths)
        # With no transition scores, each word's best tag is the best path if BIO allows it.
        paths = [row[:n] for row, n in zip(scores.argmax(-1).tolist(), lengths, strict=True)]
        start = [self._outside]
        broken = [
            row
            for row, path in enumerate(paths)
            if not self._forbidden.isdisjoint(zip(start + path, path, strict=False))
        ]
        if broken:
            mended = self._search(scores[broken], [lengths[row] for row in broken])
            for row, path in zip(broken, mended, strict=True):
                paths[row] = path
        return paths

    def _arriving(self, best: np.ndarray) -> np.ndarray:
        """From the best scores at one word, the best way into each tag. Shape: (batch, tags)."""
        if not self._only_rules:
            return (best[:, None, :] + self._into).max(-1)
        continuing = np.maximum(best, best[:, self._opener])
        return np.where(self._is_inside, continuing, best.max(-1, keepdims=True))

    def _search(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[int]]:
        # Shape: (words, batch, tags): the score of the best path that ends in each tag.
        best = scores.transpose(1, 0, 2).astype(np.float32, order="C")
        best[0] += self._into[:, self._outside]
        for position in range(1, max(lengths)):
            best[position] += self._arriving(best[position - 1])
        paths = []
        for row, length in enumerate(lengths):
            path = [int(best[length - 1, row].argmax())] if length else []
            for position in range(length - 2, -1, -1):
                path.append(int((best[position, row] + self._into[path[-1]]).argmax()))
            paths.append(path[::-1])
        return paths
