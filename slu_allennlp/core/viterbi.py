"""The best tag sequence under transition scores and the rules of BIO."""

from collections.abc import Iterator, Mapping, Sequence
from math import exp, inf, log1p

import numpy as np

from slu_allennlp.core.tags import OUTSIDE, may_follow

type ScoredPath = tuple[float, list[int]]  # Its score less the best path's, and its tags.

# A rival scores at most this much below the best path, and takes no tag that costs more alone.
_MARGIN = 3.5
_CERTAIN = log1p(-exp(-_MARGIN))  # A tag that scores this leaves room for no other.
_BEAM = 12


def allowed_transitions(tags: Sequence[str]) -> np.ndarray:
    """Shape: (from tag, to tag), boolean."""
    return np.array([[may_follow(previous, tag) for tag in tags] for previous in tags])


class Viterbi:
    """A sentence starts as if after an `O`, so that row of `transitions` scores the first tag."""

    def __init__(self, tags: Sequence[str], transitions: np.ndarray | None = None) -> None:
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

    def rivals(
        self, scores: np.ndarray, paths: Mapping[int, list[int]]
    ) -> Iterator[tuple[int, list[ScoredPath]]]:
        """Each row of `paths` in which others come close to its best, with them and the best."""
        _, width, count = scores.shape
        # For each row, the words that have a plausible tag off the best path, and those tags.
        others: dict[int, dict[int, list[int]]] = {}
        for cell in np.flatnonzero((scores > -_MARGIN) & (scores < _CERTAIN)).tolist():
            row, position, tag = cell // count // width, cell // count % width, cell % count
            if position < len(paths.get(row, ())) and tag != paths[row][position]:
                others.setdefault(row, {}).setdefault(position, []).append(tag)
        for row, tags in others.items():
            if close := self._close_paths(scores[row], paths[row], tags):
                yield row, [(0.0, paths[row]), *close]

    def _close_paths(
        self, scores: np.ndarray, best: list[int], others: dict[int, list[int]]
    ) -> list[ScoredPath]:
        """A beam search over the stretch of `best` that has `others`, and the word after it."""
        first, end = min(others), max(others) + 2
        regret, start = self._regret, [self._outside, *best[:first]]
        beam, previous = [(0.0, start)], start[-1]
        for position, own in enumerate(best[first:end], first):
            par = scores.item(position, own) - regret[previous][own]
            beam = [
                (total + scores.item(position, tag) - loss - par, [*path, tag])
                for tag in (own, *others.get(position, ()))
                for total, path in beam
                if (loss := regret[path[-1]][tag]) < inf
            ]
            if len(beam) > _BEAM:
                beam = sorted(beam, reverse=True)[:_BEAM]
            previous = own
        close = [(total, path[1:] + best[end:]) for total, path in beam if total > -_MARGIN]
        return [(total, path) for total, path in close if path != best]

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
