"""The best tag sequence under transition scores and the rules of BIO."""

from collections.abc import Sequence
from math import exp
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
        self._learned = transitions is not None
        if transitions is None:
            transitions = np.zeros(allowed.shape)
        self._outside = tags.index(OUTSIDE)
        # Shape: (to tag, from tag), so that the maximum runs over contiguous memory.
        self._into = np.where(allowed, transitions, -np.inf).T.astype(np.float32, order="C")
        self._forbidden = ~allowed
        self._is_inside = self._forbidden[self._outside]
        self._openers = np.array([tags.index(t if t == OUTSIDE else "B" + t[1:]) for t in tags])
        # How much each move scores below the best of all moves; infinite if BIO forbids it.
        self._regret = (self._into.max() - self._into.T).tolist()

    def __call__(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[int]]:
        """`scores` holds log-probabilities, of shape (batch, words, tags)."""
        greedy = scores.argmax(-1)
        paths = [row[:n] for row, n in zip(greedy.tolist(), lengths, strict=True)]
        if self._learned:
            tops = scores.max(-1).tolist()
            unsure = [row for row, path in enumerate(paths) if not self._is_best(path, tops[row])]
        else:  # Each word's own best tag is then the best path, unless it breaks a rule.
            broken = self._forbidden[greedy[:, :-1], greedy[:, 1:]].any(1)
            unsure = (broken | self._is_inside[greedy[:, 0]]).nonzero()[0].tolist()
        if unsure:
            searched = self._search(scores[unsure], [lengths[row] for row in unsure])
            for row, path in zip(unsure, searched, strict=True):
                paths[row] = path
        return paths

    def _is_best(self, path: list[int], tops: list[float]) -> bool:
        """Whether each word's own best tag is provably the best path, as it mostly is.

        Another tag at a word loses at least the log-odds of the best one, and gains at most the
        regret of the two moves that it replaces.
        """
        regret, previous, odds_against = self._regret, self._outside, 0.0
        for tag, top in zip(path, tops, strict=False):
            gain = exp(regret[previous][tag])
            if odds_against * gain > 1:
                return False
            # The floor stands for the rounding in `top`, and keeps a forbidden move infinite.
            previous, odds_against = tag, (exp(-top) - 1 + 1e-6) * gain
        return odds_against <= 1

    def _search(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[int]]:
        # Shape: (words, batch, tags): the score of the best path that ends in each tag.
        best = scores.transpose(1, 0, 2).astype(np.float32, order="C")
        best[0] += self._into[:, self._outside]
        for position in range(1, max(lengths)):
            best[position] += self._best_arrivals(best[position - 1])
        paths = []
        for row, length in enumerate(lengths):
            path = [int(best[length - 1, row].argmax())] if length else []
            for position in range(length - 2, -1, -1):
                path.append(int((best[position, row] + self._into[path[-1]]).argmax()))
            paths.append(path[::-1])
        return paths

    def _best_arrivals(self, previous: np.ndarray) -> np.ndarray:
        """Shape: (batch, tags), from the same a word earlier."""
        if self._learned:
            return (previous[:, None, :] + self._into).max(-1)
        continued = np.maximum(previous, previous.take(self._openers, 1))
        return np.where(self._is_inside, continued, previous.max(1, keepdims=True))
